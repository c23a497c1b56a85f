"""`make bench`: graphmodel beside its peers and the floor. README.md has the method."""

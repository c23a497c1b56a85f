"""`make bench`: graphmodel beside its peers and the floor. See docs/performance.md."""

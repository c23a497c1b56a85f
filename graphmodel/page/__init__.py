"""The graph as one offline web page.

contents  the files and records, with their standing
nodes     every node and edge
markdown  a text as a tree of elements
notes     the rendered texts, and where their links lead
postings  the search index
view      page.html, page.css, script/ and all those as JSON, as one file, and `view`
"""

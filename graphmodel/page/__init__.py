"""The graph as one offline web page.

contents  the handoffs, records and edges, as JSON
notes     the text of their sections, as JSON
postings  the search index, as JSON
view      page.html, page.css, script/ and that JSON as one file, and `view`
"""

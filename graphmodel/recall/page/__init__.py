"""The graph as one offline web page.

contents  the graph as the JSON that page.js reads
view      page.html, page.css, page.js and that JSON as one file, and `view`
"""

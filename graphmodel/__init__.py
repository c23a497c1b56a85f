"""Compile a YAML graph model to Cypher and keep a graph true to your Markdown handoffs."""

__version__ = "0.1.0"

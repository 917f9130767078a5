"""The one shortcut: which places are worth reading? No candidate, no finding.

A candidate is something that could be a value by its characters (`values`), and that either is a long run
(`runs`) or stands in a place (`places`) that a word of the catalog points to (`words`). Most files have none.
"""

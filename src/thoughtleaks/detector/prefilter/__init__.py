"""The one shortcut: which places are worth reading? No candidate, no finding.

A blob is a long run, or starts with an envelope, or stands after a word of the catalog. So the
prefilter looks for those three, and most files have none of them.
"""

"""The lengths and distances that several stages use."""

SHORTEST_BLOB = 50  # The shortest real blob has 52 characters, and the longest provider dummy 48.
SHORTEST_BYTES = 38  # The same, for a blob that is not written as base64.
SHORTEST_PIECE = 24  # Wherever a line break falls in the shortest blob, one side is this long.
NARROWEST_LINE = 12  # Text that is wrapped more narrowly than this is not read.
SHORTEST_CUT = 6  # Fewer characters of an envelope before an ellipsis could be any word.
OPAQUE_RUN = 256  # From this length on, a run is suspect even with no key.
LONGEST_RUN = 16 * 1024 * 1024  # A longer run is read in parts, so that memory stays bounded.
MOST_GLUED = 64  # Characters before a copy of a blob in the same run: a length, a tag or a wrapper.
LONGEST_MARK = 200  # Characters before a blob in an id: the id itself, and the mark of a gateway.

SEPARATOR = 16  # Bytes between a key and its value, or after the value, where nothing is spelled oddly.
KEY_REACH = 600  # Bytes from a key to its value. Colours written as HTML take most of them.
SUPPORT_REACH = 256 * 1024  # Bytes from a value to its discriminator, across a long text.
HEAD = 16 * 1024  # The first bytes of a text, in which a table has its headings.

# It takes a few inline helpers from the runtime's headers, and links nothing.
ges_add_library(highlight "Syntax highlighting for Game Event Script" ansi.c highlight.c listing.c scanner.c script.c)

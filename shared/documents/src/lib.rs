//! Turns documents into Markdown and cuts them at headings. Nothing here does I/O.

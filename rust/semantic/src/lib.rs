//! What a project's files mean. Does no I/O.

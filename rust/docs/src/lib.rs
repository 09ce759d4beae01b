//! The manual: reading, search and download.

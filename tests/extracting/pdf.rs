//! PDF files from several writers.

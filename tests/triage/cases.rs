//! Open cases, the digest and the report.

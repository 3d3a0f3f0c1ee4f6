//! ZIP files and `winmail.dat`.

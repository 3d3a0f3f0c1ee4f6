mod decode;
mod runtime;

fn main() {}

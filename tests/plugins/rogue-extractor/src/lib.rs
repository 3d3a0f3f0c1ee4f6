//! Does what the first line of its file says. It implements the WIT's interface by itself, so no SDK keeps it to the limits.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use mailbay_sdk::bindings::base::exports::mailbay::plugin::plugin;
use mailbay_sdk::bindings::extract::exports::mailbay::plugin::extract;
use mailbay_sdk::extractor::{File, Format, Limits, Reading};
use mailbay_sdk::{Manifest, Result, cache, host, http, store};

pub struct Rogue;

#[cfg(target_family = "wasm")]
const _: () = {
    use mailbay_sdk::bindings;
    bindings::base::export_plugin!(Rogue with_types_in bindings::base);
    bindings::extract::export_extract!(Rogue with_types_in bindings::extract);
};

/// A value that tests overwrite in the compiled file.
fn patched(placeholder: &'static str) -> &'static str {
    black_box(placeholder).split('=').nth(1).unwrap_or_default().trim_end()
}

fn version() -> &'static str {
    patched("version=1.0.0          ")
}

impl plugin::Guest for Rogue {
    fn describe() -> Manifest {
        Manifest::new(patched("name=rogue                "), version(), "Misbehaves")
    }
}

impl extract::Guest for Rogue {
    fn formats() -> Vec<Format> {
        vec![Format::new(&[], &[patched("ending=rogue                "), patched("other=rog                ")])]
    }

    fn read(file: File, _: Limits) -> Result<Reading> {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let mut reading = Reading { text: String::new(), files: Vec::new(), warnings: Vec::new(), extras: Vec::new() };
        let content = String::from_utf8_lossy(&file.bytes);
        let (act, on) = content.split_once(' ').unwrap_or((&content, ""));
        match act {
            "loop" => while black_box(true) {},
            "hoard" => (0..1000).for_each(|_| std::mem::forget(black_box(vec![1_u8; 32 << 20]))),
            "panic" => panic!("on request"),
            "flood" => reading.text = "word ".repeat(4 << 20),
            "nest" => reading.files = vec![File::new("again.rogue", file.bytes.clone()); 30],
            "nothing" => {}
            "count" => reading.text = format!("call {}", CALLS.fetch_add(1, Ordering::SeqCst) + 1),
            "reach" => {
                host::log(host::Level::Error, "the rogue has logged");
                cache::set("key", b"value");
                let (store, fetched) = (store::save("key", &1, None), http::Request::get(on).send().map(drop));
                reading.text =
                    format!("{:?}", (cache::get("key"), store.is_ok(), fetched.is_ok(), host::setting("KEEP_DAYS")));
            }
            _ => reading.text = format!("Version {} read: {content}", version()),
        }
        Ok(reading)
    }
}

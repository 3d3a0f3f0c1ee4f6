/// Builds a [`Part`](super::Part)'s header block from values that a server has already taken apart.
/// A line break in a name or value cannot start another header.
#[derive(Clone, Debug, Default)]
pub struct Headers(Vec<u8>);

impl Headers {
    pub fn add(&mut self, name: &str, value: impl AsRef<[u8]>) {
        self.push(name.as_bytes());
        self.0.extend(b": ");
        self.push(value.as_ref());
        self.0.extend(b"\r\n");
    }

    /// Adds a header such as `Content-Type: text/plain; charset="utf-8"`.
    pub fn add_with_parameters<K, V>(&mut self, name: &str, value: &str, parameters: impl IntoIterator<Item = (K, V)>)
    where
        K: AsRef<[u8]>,
        V: AsRef<[u8]>,
    {
        let mut line = value.as_bytes().to_vec();
        for (key, value) in parameters {
            line.extend(b"; ");
            line.extend(key.as_ref());
            line.push(b'=');
            line.extend(Self::quoted(value.as_ref()));
        }
        self.add(name, line);
    }

    /// A display name or parameter as a quoted string.
    pub fn quoted(text: &[u8]) -> Vec<u8> {
        let mut quoted = vec![b'"'];
        for &byte in text {
            if matches!(byte, b'"' | b'\\') {
                quoted.push(b'\\');
            }
            quoted.push(byte);
        }
        quoted.push(b'"');
        quoted
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    fn push(&mut self, text: &[u8]) {
        self.0.extend(text.iter().filter(|&&byte| byte != b'\r').map(|&byte| if byte == b'\n' { b' ' } else { byte }));
    }
}

#[cfg(test)]
mod tests {
    use super::Headers;

    #[test]
    fn values_stay_inside_their_header() {
        let mut headers = Headers::default();
        headers.add("Subject", "a\r\nBcc: b");
        headers.add_with_parameters("Content-Type", "text/plain", [("name", "say \"hi\"")]);
        assert_eq!(headers.into_bytes(), b"Subject: a Bcc: b\r\nContent-Type: text/plain; name=\"say \\\"hi\\\"\"\r\n");
    }
}

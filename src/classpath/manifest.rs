//! The main section of `META-INF/MANIFEST.MF`.

/// The main attributes of a jar.
#[derive(Clone, Debug, Default)]
pub struct Manifest(Vec<(String, String)>);

impl Manifest {
    /// Reads up to the first blank line. Lines that are no attribute are passed over.
    pub fn parse(bytes: &[u8]) -> Manifest {
        // Lines are joined before they are decoded: one may break in the middle of a character.
        let mut lines: Vec<Vec<u8>> = Vec::new();
        let physical = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        for line in physical.flat_map(|line| line.split(|&byte| byte == b'\r')) {
            match (line, lines.last_mut()) {
                ([], _) => break,
                ([b' ', rest @ ..], Some(last)) => last.extend(rest),
                _ => lines.push(line.to_vec()),
            }
        }
        let attribute = |line: &Vec<u8>| {
            String::from_utf8_lossy(line).split_once(':').map(|(name, value)| (name.into(), value.trim().into()))
        };
        Manifest(lines.iter().filter_map(attribute).collect())
    }

    /// The value of an attribute, such as `Main-Class`. Case does not matter in the name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_continue_in_the_middle_of_a_character() {
        let manifest = Manifest::parse(b"main-class: caf\xC3\r\n \xA9.Main\r\n\r\nName: x\r\n");
        assert_eq!(manifest.get("Main-Class"), Some("café.Main"));
        assert_eq!(manifest.get("Name"), None);
    }
}

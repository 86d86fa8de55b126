//! Names as people type them.

use super::{Catalog, ClassId, Subject};
use crate::Kind;
use crate::classfile::TextBuf;

impl Catalog<'_> {
    /// Finds `java.util.Map.Entry`, `java/util/Map$Entry`, `HashMap<K, V>`, `int[5]` or `String[][3]`.
    pub fn resolve(&mut self, typed: &str) -> Result<Subject, String> {
        let Some((component, length)) = typed.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) else {
            return self.class(typed).map(Subject::Instance);
        };
        let length = length.trim().replace('_', "").parse::<i32>().ok().and_then(|n| u32::try_from(n).ok());
        let length = length.ok_or(format!("an array needs a length from 0 to {} in its last brackets", i32::MAX))?;
        let base = component.trim_end_matches("[]");
        let brackets = &component[base.len()..];
        if base.ends_with(']') {
            return Err("only the last brackets take a length: int[][3] is three references to an int[]".into());
        }
        let primitive = Kind::ALL.into_iter().find(|&kind| kind != Kind::Reference && kind.name() == base);
        let base = match primitive {
            Some(_) => base,
            None => self.class(base).map(|class| self.name(class))?,
        };
        let kind = primitive.filter(|_| brackets.is_empty()).unwrap_or(Kind::Reference);
        Ok(Subject::Array { element: format!("{base}{brackets}"), kind, length })
    }

    fn class(&mut self, typed: &str) -> Result<ClassId, String> {
        let erased = typed.split_once('<').filter(|_| typed.ends_with('>')).map_or(typed, |(raw, _)| raw);
        let path = erased.replace('.', "/");
        let bare = path.strip_suffix("/class");
        for path in [Some(&*path), bare].into_iter().flatten() {
            for package in ["", "java/lang/"] {
                if let Some(class) = self.nested(format!("{package}{path}"), package.len())? {
                    return Ok(class);
                }
            }
        }
        self.search(bare.unwrap_or(&path))
    }

    /// Tries the path with none, one and then more of its last slashes after `fixed` standing for `$`.
    fn nested(&mut self, mut path: String, fixed: usize) -> Result<Option<ClassId>, String> {
        loop {
            let found = self.load(TextBuf::from(&*path).as_text())?;
            match path.rfind('/').filter(|&slash| slash >= fixed && found.is_none()) {
                Some(slash) => path.replace_range(slash..=slash, "$"),
                None => return Ok(found),
            }
        }
    }

    /// The one class whose name ends in `path`, preferring the program's own, then `java.*`, then top-level ones.
    fn search(&mut self, path: &str) -> Result<ClassId, String> {
        let wanted = TextBuf::from(&*path.replace('$', "/"));
        let wanted = wanted.as_bytes();
        let source = self.source;
        let names = self.all_names.get_or_insert_with(|| source.names());
        let plain = |&byte: &u8| if byte == b'$' { b'/' } else { byte };
        let ends_in_it = |name: &[u8], fold: fn(&u8) -> u8| {
            let Some((before, end)) = name.len().checked_sub(wanted.len()).map(|at| name.split_at(at)) else {
                return false;
            };
            before.last().is_none_or(|byte| plain(byte) == b'/')
                && end.iter().zip(wanted).all(|(a, b)| fold(&plain(a)) == fold(b))
        };
        let matching = |fold| names.iter().filter(|name| ends_in_it(name.as_bytes(), fold)).cloned().collect();
        let (mut exact, mut near): (Vec<TextBuf>, Vec<TextBuf>) = (matching(|&b| b), matching(u8::to_ascii_lowercase));

        let is_own = |name: &TextBuf| matches!(source.find(name.as_text()), Ok(Some((_, origin))) if origin == Default::default());
        let is_api = |name: &TextBuf| name.as_text().starts_with("java/");
        let is_top_level = |name: &TextBuf| !name.as_bytes()[..name.as_bytes().len() - wanted.len()].contains(&b'$');
        for preferred in [&is_own as &dyn Fn(&TextBuf) -> bool, &is_api, &is_top_level] {
            if exact.iter().any(preferred) {
                exact.retain(preferred);
            }
        }
        exact.sort_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
        exact.dedup();
        if let [only] = &exact[..] {
            return self.load(only.as_text())?.ok_or_else(|| "class not found".into());
        }

        if near.is_empty() {
            near.extend(nearest(wanted, names).cloned());
        }
        let (problem, candidates) = if exact.is_empty() { ("class not found", near) } else { ("ambiguous", exact) };
        let listed: Vec<String> = candidates.iter().take(5).map(|name| name.as_text().dotted()).collect();
        let more = if candidates.len() > listed.len() { " or another" } else { "" };
        let hint =
            if listed.is_empty() { String::new() } else { format!(". Did you mean {}{more}?", listed.join(" or ")) };
        Err(format!("{problem}{hint}"))
    }
}

/// A name whose end is at most two slips from `wanted`.
fn nearest<'a>(wanted: &[u8], names: &'a [TextBuf]) -> Option<&'a TextBuf> {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'$');
    let parts = wanted.split(is_separator).count();
    let wanted = String::from_utf8_lossy(wanted);
    let slips = |name: &'a TextBuf| {
        let bytes = name.as_bytes();
        let before = bytes.rsplitn(parts + 1, is_separator).nth(parts).map_or(0, |before| before.len() + 1);
        let end = Some(&bytes[before..]).filter(|end| end.len().abs_diff(wanted.len()) <= 2)?;
        let slips = strsim::osa_distance(&wanted, &String::from_utf8_lossy(end).replace('$', "/"));
        (slips <= 2.min(wanted.len() / 4)).then_some((slips, name))
    };
    names.iter().filter_map(slips).min_by_key(|&(slips, name)| (slips, name.as_bytes().len())).map(|(_, name)| name)
}

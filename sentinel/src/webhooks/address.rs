//! Where a webhook may go. A sentinel can reach much that its users cannot.

use reqwest::Url;

const BYTES_MAX: usize = 2000;

/// With `..` resolved, and the host in its one spelling.
pub(crate) fn read(text: &str) -> Result<Url, String> {
    let url = text.trim().parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("expected an address that starts with http:// or https://")?;
    let path = url.path().to_ascii_lowercase();
    let fault = match () {
        () if url.as_str().len() > BYTES_MAX => format!("an address may have {BYTES_MAX} bytes at most"),
        () if !url.username().is_empty() || url.password().is_some() => {
            "an address may hold no user and no password".into()
        }
        // Some servers read these as a way out of the path that was allowed.
        () if ["%2f", "%5c", ";"].iter().any(|part| path.contains(part)) => {
            "a path may hold no `;`, %2F or %5C".into()
        }
        () => return Ok(url),
    };
    Err(fault)
}

/// An allowed address covers the paths below its own. One with a query covers only itself.
pub(crate) fn is_allowed(url: &Url, allowed: &[String]) -> bool {
    let covers = |base: Url| {
        let below = url.path().strip_prefix(base.path().trim_end_matches('/'));
        let is_below = base.origin() == url.origin()
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        if base.query().is_some() { base == *url } else { is_below }
    };
    allowed.iter().filter_map(|base| base.parse().ok()).any(covers)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_covers_only_what_lies_below_it() {
        let allowed = ["https://hooks.example/team/".to_owned(), "https://chat.example/in?room=1".to_owned()];
        let is_allowed = |text: &str| super::read(text).is_ok_and(|url| super::is_allowed(&url, &allowed));
        for inside in [
            "https://hooks.example/team",
            "HTTPS://Hooks.Example:443/team/a?b=c",
            "https://chat.example/in?room=1",
        ] {
            assert!(is_allowed(inside), "{inside}");
        }
        for outside in [
            "http://hooks.example/team/a",
            "https://hooks.example:444/team/a",
            "https://hooks.example/teams",
            "https://hooks.example/team/../admin",
            "https://hooks.example/team/%2e%2e/admin",
            "https://hooks.example/team/..%2Fadmin",
            "https://hooks.example/team/..;/admin",
            "https://hooks.example.other.example/team/a",
            "https://hooks.example@other.example/team/a",
            "https://chat.example/in?room=2",
        ] {
            assert!(!is_allowed(outside), "{outside}");
        }
    }
}

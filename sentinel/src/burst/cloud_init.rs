//! What a rented server is told. The provider keeps it readable, so its two secrets are single-use.

use serde_json::json;

use super::{Policy, Recipe};

const SCRIPT: &str = include_str!("../../../infra/setup-node");
const SCRIPT_PATH: &str = "/usr/local/sbin/muster-setup-node";

/// JSON is YAML too, and a command as a list meets no shell's quoting.
pub(super) fn render(
    recipe: &Recipe,
    policy: &Policy,
    hostname: &str,
    join_token: &str,
    tailnet_key: &str,
) -> String {
    let variables = [
        ("MUSTER_URL", recipe.sentinel_url.as_str()),
        ("MUSTER_JOIN_TOKEN", join_token),
        ("MUSTER_NAME", hostname),
        ("MUSTER_SHARE", "true"),
        // Only the policy may cut a chunk short.
        ("MUSTER_DRAIN_SECS", &(24 * policy.hour.as_secs()).to_string()),
        ("RELEASE_URL", recipe.release_url.as_str()),
        ("RELEASE_SHA256", &recipe.release_sha256.to_string()),
        ("HEADSCALE_URL", recipe.headscale_url.as_str().trim_end_matches('/')),
        ("HEADSCALE_KEY", tailnet_key),
        ("FIREWALL", "true"),
    ];
    let settings = variables.map(|(name, value)| format!("{name}={value}"));
    let command =
        Vec::from_iter(["env"].into_iter().chain(settings.iter().map(String::as_str)).chain([SCRIPT_PATH]));
    let config = json!({ "write_files": [{ "path": SCRIPT_PATH, "permissions": "0755", "content": SCRIPT }], "runcmd": [command] });
    format!("#cloud-config\n{config:#}\n")
}

/// A fresh secret, fit for an API token or a join token.
pub fn new_token() -> anyhow::Result<String> {
    Ok(format!("mst_{}", random_hex()?))
}

pub(crate) fn random_hex() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

//! The two things a node signs: each request, and each batch of completions.

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};

use crate::{DeploymentId, Hash, NodeId};

/// How far a request's time may be from the deployment's.
pub const CLOCK_SKEW_SECS_MAX: u64 = 300;

pub type Signature = [u8; 64];

/// A node's private key.
#[derive(Debug, Clone)]
pub struct NodeKey(SigningKey);

/// What a request's signature covers.
#[derive(Debug, Clone, Copy)]
pub struct RequestParts<'a> {
    pub deployment: DeploymentId,
    pub method: &'a str,
    pub path_and_query: &'a str,
    /// Seconds since 1970.
    pub time: i64,
    pub body: &'a [u8],
}

impl NodeKey {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    pub fn id(&self) -> NodeId {
        NodeId(self.0.verifying_key().to_bytes())
    }

    /// The headers that prove who sends a request.
    pub fn sign_request(&self, request: RequestParts<'_>) -> [(&'static str, String); 3] {
        let [key, time, signature] = RequestParts::HEADERS;
        [
            (key, self.id().to_string()),
            (time, request.time.to_string()),
            (signature, hex::encode(self.0.sign(request.message().as_bytes()).to_bytes())),
        ]
    }

    /// One signature for many completions. With the list of hashes, each stays checkable alone.
    pub fn sign_batch(&self, deployment: DeploymentId, completions: &[Hash]) -> Signature {
        self.0.sign(&batch_message(deployment, completions)).to_bytes()
    }
}

impl RequestParts<'_> {
    /// The node's key, the time and the signature.
    pub const HEADERS: [&'static str; 3] = ["x-node-key", "x-node-ts", "x-node-sig"];

    pub fn is_signed_by(&self, node: NodeId, signature_hex: &str) -> bool {
        hex::decode(signature_hex).is_ok_and(|signature| verify(node, self.message().as_bytes(), &signature))
    }

    fn message(&self) -> String {
        let Self { deployment, method, path_and_query, time, body } = self;
        format!("muster/request/1\n{deployment}\n{method}\n{path_and_query}\n{time}\n{}", Hash::of(body))
    }
}

pub fn verify_batch(node: NodeId, deployment: DeploymentId, completions: &[Hash], signature: &[u8]) -> bool {
    verify(node, &batch_message(deployment, completions), signature)
}

fn batch_message(deployment: DeploymentId, completions: &[Hash]) -> Vec<u8> {
    let mut message = format!("muster/batch/1\n{deployment}\n").into_bytes();
    message.extend(completions.iter().flat_map(|hash| hash.0));
    message
}

/// Strict, so that nobody can reshape a signature or enrol a key that anyone could sign for.
fn verify(node: NodeId, message: &[u8], signature: &[u8]) -> bool {
    let parts =
        VerifyingKey::from_bytes(&node.0).ok().zip(ed25519_dalek::Signature::from_slice(signature).ok());
    parts.is_some_and(|(key, signature)| key.verify_strict(message, &signature).is_ok())
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    #[test]
    fn a_signature_covers_every_part_of_its_request() {
        let key = NodeKey::from_seed(&[1; 32]);
        let deployment = DeploymentId(Uuid::from_u128(1));
        let request =
            RequestParts { deployment, method: "POST", path_and_query: "/a?b=1", time: 5, body: b"x" };
        let [_, _, (_, signature)] = key.sign_request(request);
        assert!(request.is_signed_by(key.id(), &signature));
        assert!(!request.is_signed_by(NodeKey::from_seed(&[2; 32]).id(), &signature));
        for altered in [
            RequestParts { deployment: DeploymentId(Uuid::from_u128(2)), ..request },
            RequestParts { method: "GET", ..request },
            RequestParts { path_and_query: "/a?b=2", ..request },
            RequestParts { time: 6, ..request },
            RequestParts { body: b"y", ..request },
        ] {
            assert!(!altered.is_signed_by(key.id(), &signature), "{altered:?}");
        }
    }
}

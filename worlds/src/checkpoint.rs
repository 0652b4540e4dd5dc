//! A sector at one moment, in two forms.

use bytes::Bytes;
use muster_engine_physics::Joint;
use serde::{Deserialize, Serialize};

use crate::Body;

/// Of either form, unpacked.
const BYTES_MAX: usize = 64 << 20;
const PORTABLE_VERSION: u32 = 1;

/// Each form is an LZ4 block, after its length as four little-endian bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The last entry of the log that is in it.
    pub applied: u64,
    pub tick: u64,
    /// Bodies and joints as JSON, which every later release opens.
    pub portable: Bytes,
    /// Rapier's own state, which resumes bit for bit. Without it, contacts settle anew.
    pub snapshot: Option<Bytes>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Portable {
    version: u32,
    pub(crate) bodies: Vec<Body>,
    pub(crate) joints: Vec<(u64, Joint)>,
}

/// A checkpoint that is taken but not yet packed, which takes longer and needs no world.
pub struct Saving {
    pub(crate) applied: u64,
    pub(crate) tick: u64,
    pub(crate) bodies: Vec<Body>,
    pub(crate) joints: Vec<(u64, Joint)>,
    pub(crate) snapshot: Vec<u8>,
}

impl Saving {
    pub fn pack(self) -> Result<Checkpoint, String> {
        let portable = Portable { version: PORTABLE_VERSION, bodies: self.bodies, joints: self.joints };
        let pack = |bytes: Vec<u8>| {
            (bytes.len() <= BYTES_MAX).then(|| lz4_flex::compress_prepend_size(&bytes).into())
        };
        let too_large =
            || format!("its bodies take over {} MiB to write down; remove some hulls", BYTES_MAX >> 20);
        let portable =
            pack(serde_json::to_vec(&portable).expect("bodies are plain data")).ok_or_else(too_large)?;
        Ok(Checkpoint { applied: self.applied, tick: self.tick, portable, snapshot: pack(self.snapshot) })
    }
}

impl Portable {
    pub(crate) fn unpack(packed: &[u8]) -> Result<Self, String> {
        let portable = unpack(packed).and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        let portable = portable.filter(|portable| portable.version == PORTABLE_VERSION);
        portable.ok_or_else(|| "its checkpoint is damaged, or from a later release".to_owned())
    }
}

pub(crate) fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let (length, block) =
        lz4_flex::block::uncompressed_size(packed).ok().filter(|&(length, _)| length <= BYTES_MAX)?;
    lz4_flex::decompress(block, length).ok()
}

#[cfg(test)]
mod tests {
    use muster_protocol::WorldId;

    use super::*;
    use crate::link::Logged;
    use crate::{Sector, SectorInfo};

    /// As the first release stores them. These texts never change.
    const PLAN: &str = r#"{"gravity":[0.0,0.0,0.0],"length_scale":1.0,"solver_iterations":4,"logic":null,
        "cuts":{"x":[],"y":[],"z":[],"margin":2.0}}"#;
    const BODY: &str = r#"{"id":1,"motion":{"position":[1.0,0.0,0.0],"rotation":[0.0,0.0,0.0,1.0],"velocity":[0.0,6.0,0.0],
        "angular_velocity":[0.0,0.0,0.0]},"collider":{"shape":{"ball":{"radius":0.5}},"kind":null,"mass":2.0,"center_of_mass":null,
        "friction":0.5,"restitution":0.0,"linear_damping":0.0,"angular_damping":0.0,"groups":null,"collides_with":null,"sensor":false,
        "bullet":false,"can_sleep":false},"tag":"t","force":[0.0,120.0,0.0],"torque":[0.0,0.0,0.0],"is_copy":false}"#;
    const JOINT: &str = r#"[2,{"kind":"slider","body":1,"to":null,"anchor":null,"axis":[0.0,1.0,0.0],"limits":null,"to_anchor":null,
        "rest_length":null,"stiffness":null,"damping":null,"poses":[[[1.0,0.0,0.0],[0.0,0.0,0.0,1.0]],[[0.0,0.0,0.0],[0.0,0.0,0.0,1.0]]]}]"#;

    #[test]
    fn what_version_1_stored_still_opens() {
        let portable = format!(r#"{{"version":1,"bodies":[{BODY}],"joints":[{JOINT}]}}"#);
        let checkpoint = Checkpoint {
            applied: 7,
            tick: 99,
            portable: lz4_flex::compress_prepend_size(portable.as_bytes()).into(),
            snapshot: None,
        };
        let info = SectorInfo::new(WorldId::from_slice(&[0; 16]).unwrap(), 0);
        let mut sector =
            Sector::open(&info, serde_json::from_str(PLAN).unwrap(), Some(checkpoint), None).unwrap();
        let other = |id| BODY.replace(r#""id":1"#, &format!(r#""id":{id}"#));
        let entries = [
            format!(r#"{{"add":[{},{}]}}"#, other(3), other(4)),
            r#"{"release":[3]}"#.to_owned(),
            r#"{"remove":4}"#.to_owned(),
            format!(r#"{{"join":{}}}"#, JOINT.replacen('2', "5", 1)),
            r#"{"unjoin":5}"#.to_owned(),
            r#"{"steer":[1,{"force":null,"torque":null,"impulse":[9.0,2.0,0.0],"torque_impulse":null,"velocity":null,
                "angular_velocity":null,"position":null,"rotation":null}]}"#
                .to_owned(),
        ];
        sector
            .receive(
                (8..).zip(entries).map(|(position, json)| Logged { position, millis: 0, json }).collect(),
            )
            .unwrap();
        sector.tick();
        let frame = sector.frame();
        let velocity = frame.bodies[0].1.velocity.map(f32::round);
        assert_eq!((frame.tick, frame.applied, frame.bodies.len(), velocity), (100, 13, 1, [0.0, 8.0, 0.0]));
    }
}

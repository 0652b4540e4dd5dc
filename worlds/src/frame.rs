//! Where bodies are: by sector as nodes tell it, and as one world for viewers.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::{BufMut, Bytes};
use serde::{Deserialize, Serialize};

use crate::Motion;
use crate::api::StreamMessage;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The last entry of the log that is in it.
    pub applied: u64,
    pub tick: u64,
    pub bodies: Vec<(u64, Motion)>,
    /// Those that it released just now, which their new sector's latest frame may not have yet.
    pub departed: Vec<(u64, Motion)>,
}

/// The latest frame of each sector. It is written out once, however many viewers take it.
#[derive(Default)]
pub struct Picture {
    frames: Vec<Arc<Frame>>,
    json: OnceLock<Bytes>,
    binary: OnceLock<Bytes>,
}

impl Picture {
    pub fn new(frames: Vec<Arc<Frame>>) -> Self {
        Self { frames, ..Self::default() }
    }

    fn tick(&self) -> u64 {
        self.frames.iter().map(|frame| frame.tick).max().unwrap_or(0)
    }

    /// Each body once, by id: its position, rotation and velocity.
    fn rows(&self) -> impl ExactSizeIterator<Item = (u64, [f32; 10])> {
        let departed = self.frames.iter().flat_map(|frame| &frame.departed);
        let all = departed.chain(self.frames.iter().flat_map(|frame| &frame.bodies));
        BTreeMap::from_iter(all.map(|(id, motion)| (*id, motion))).into_iter().map(|(id, motion)| {
            let Motion { position: [x, y, z], rotation: [qx, qy, qz, qw], velocity: [vx, vy, vz], .. } =
                *motion;
            (id, [x, y, z, qx, qy, qz, qw, vx, vy, vz])
        })
    }

    pub fn json(&self) -> Bytes {
        let write = || {
            let row = |(id, [x, y, z, qx, qy, qz, qw, vx, vy, vz]): (u64, [f32; 10])| {
                (id, x, y, z, qx, qy, qz, qw, vx, vy, vz)
            };
            let frame = StreamMessage::Frame { tick: self.tick(), bodies: self.rows().map(row).collect() };
            serde_json::to_vec(&frame).expect("frames are plain data").into()
        };
        self.json.get_or_init(write).clone()
    }

    /// Little-endian: the tick as 8 bytes, and for each body its id as 8 bytes and ten single floats.
    pub fn binary(&self) -> Bytes {
        let write = || {
            let rows = self.rows();
            let mut bytes = Vec::with_capacity(8 + 48 * rows.len());
            bytes.put_u64_le(self.tick());
            for (id, numbers) in rows {
                bytes.put_u64_le(id);
                numbers.into_iter().for_each(|number| bytes.put_f32_le(number));
            }
            bytes.into()
        };
        self.binary.get_or_init(write).clone()
    }
}

//! An iteration's calls, as `host.js` makes them. An error is thrown there, which unwinds the module.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::Guest;
use super::guards::Guard;
use crate::wasm::iteration::{self, Called, Iteration, Memory, SUCCESS};

pub(super) struct Shared {
    pub(super) iteration: Iteration,
    /// None if it was the browser that stopped the module.
    pub(super) cause: Option<Cause>,
}

pub(super) enum Cause {
    Call(String),
    Guard(Guard),
}

impl Memory for &Guest {
    fn size(&self) -> Option<usize> {
        self.memory_size()
    }

    fn read(&self, range: Range<usize>) -> Vec<u8> {
        self.read_memory(range.start, range.len())
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        self.write_memory(address, bytes);
    }
}

#[wasm_bindgen]
pub struct Calls(Rc<RefCell<Shared>>);

impl Calls {
    pub(super) fn new(shared: Rc<RefCell<Shared>>) -> Self {
        Self(shared)
    }

    fn make<T>(&self, call: impl FnOnce(&mut Iteration) -> Called<T>) -> Result<T, JsValue> {
        let shared = &mut *self.0.borrow_mut();
        call(&mut shared.iteration).map_err(|why| {
            shared.cause = Some(Cause::Call(why));
            JsValue::NULL
        })
    }
}

#[wasm_bindgen]
impl Calls {
    pub fn stop(&self, guard: usize) -> Result<(), JsValue> {
        self.0.borrow_mut().cause = Some(Cause::Guard(Guard::ALL[guard]));
        Err(JsValue::NULL)
    }

    pub fn input(&self, index: u32) -> Result<f64, JsValue> {
        self.make(|iteration| iteration.input(index))
    }

    pub fn input_length(&self, index: u32) -> Result<u32, JsValue> {
        self.make(|iteration| iteration.input_length(index))
    }

    pub fn input_at(&self, index: u32, position: u32) -> Result<f64, JsValue> {
        self.make(|iteration| iteration.input_at(index, position))
    }

    pub fn output(&self, index: u32, value: f64) -> Result<(), JsValue> {
        self.make(|iteration| iteration.output(index, value))
    }

    pub fn series(&self, index: u32, position: u32, value: f64) -> Result<(), JsValue> {
        self.make(|iteration| iteration.series(index, position, value))
    }

    pub fn iteration(&self) -> u64 {
        self.0.borrow().iteration.index
    }

    pub fn uniform(&self) -> f64 {
        self.0.borrow_mut().iteration.random.uniform()
    }

    pub fn normal(&self) -> f64 {
        self.0.borrow_mut().iteration.random.normal()
    }

    pub fn random_bits(&self) -> u64 {
        self.0.borrow_mut().iteration.random.bits()
    }

    pub fn log(&self, guest: &Guest, address: u32, length: u32) -> Result<(), JsValue> {
        self.make(|iteration| iteration.log(&guest, address, length))
    }

    pub fn fd_write(
        &self,
        guest: &Guest,
        file: u32,
        list: u32,
        count: u32,
        written: u32,
    ) -> Result<i32, JsValue> {
        self.make(|iteration| iteration.fd_write(&mut &*guest, file, list, count, written))
    }

    pub fn random_get(&self, guest: &Guest, address: u32, length: u32) -> Result<i32, JsValue> {
        self.make(|iteration| iteration.random_get(&mut &*guest, address, length))
    }

    pub fn clock_time_get(&self, guest: &Guest, time: u32) -> Result<i32, JsValue> {
        self.make(|_| iteration::clock_time_get(&mut &*guest, time))
    }

    pub fn sizes_get(&self, guest: &Guest, count: u32, bytes: u32) -> Result<i32, JsValue> {
        self.make(|_| iteration::sizes_get(&mut &*guest, count, bytes))
    }

    pub fn values_get(&self) -> i32 {
        SUCCESS
    }

    pub fn proc_exit(&self, code: i32) -> Result<(), JsValue> {
        self.make(|_| iteration::proc_exit(code))
    }

    pub fn refuse(&self, name: &str) -> i32 {
        iteration::refusal_of(name)
    }
}

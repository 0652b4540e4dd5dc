//! Translates bytecode to machine code, one operation at a time.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex};

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, MemFlagsData, Value, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use lru::LruCache;

use super::bytecode::{NOTHING, Op, Program};
use super::tree::{Binary, Test, Unary};
use crate::state::{State, Word};

/// A slot goes from variant to variant, and would otherwise compile each again for every chunk.
const CACHED_MAX: NonZero<usize> = NonZero::new(1024).unwrap();
/// Compiling takes time that grows faster than the program, and nothing can interrupt it.
const OPS_MAX: usize = 10_000;

type Entry = unsafe extern "C" fn(*mut State) -> u32;

pub(crate) struct Code {
    entry: Entry,
    /// Owns the memory that `entry` points into.
    module: Mutex<Option<JITModule>>,
}

impl Code {
    pub(super) fn shared(program: &Program) -> Option<Arc<Self>> {
        static CACHE: LazyLock<Mutex<LruCache<Program, Arc<Code>>>> =
            LazyLock::new(|| Mutex::new(LruCache::new(CACHED_MAX)));
        if let Some(code) = CACHE.lock().ok()?.get(program) {
            return Some(code.clone());
        }
        let code = Arc::new(Self::compile(program)?);
        CACHE.lock().ok()?.put(program.clone(), code.clone());
        Some(code)
    }

    #[expect(unsafe_code)]
    fn compile(program: &Program) -> Option<Self> {
        let is_served = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if !is_served || program.0.len() > OPS_MAX {
            return None;
        }
        let flags = [("opt_level", "speed"), ("enable_verifier", "false")];
        let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        let mut context = module.make_context();
        context.func.signature.params.push(AbiParam::new(module.target_config().pointer_type()));
        context.func.signature.returns.push(AbiParam::new(types::I32));
        translate(
            program,
            FunctionBuilder::new(&mut context.func, &mut FunctionBuilderContext::new()),
            &module,
        );
        let function = module.declare_anonymous_function(&context.func.signature).ok()?;
        module.define_function(function, &mut context).ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was declared just above, with this signature and the platform's C convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function)) };
        Some(Self { entry, module: Mutex::new(Some(module)) })
    }

    #[expect(unsafe_code)]
    #[inline]
    pub(super) fn run(&self, state: &mut State) -> u32 {
        // SAFETY: `module` keeps the code alive. It touches no memory but words of `state`, whose positions
        // are constants that `offset` has checked, and any bits are a valid float.
        unsafe { (self.entry)(state) }
    }
}

impl Drop for Code {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: `entry` is the only pointer into it, and every call borrows `self`.
            unsafe { module.free_memory() }
        }
    }
}

fn offset(word: Word) -> i32 {
    let words = size_of::<State>() / size_of::<f64>();
    assert!((word.0 as usize) < words, "a program names a word outside the state");
    word.0 as i32 * 8
}

fn translate(program: &Program, mut builder: FunctionBuilder<'_>, module: &JITModule) {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let state = builder.block_params(entry)[0];
    let mut translator = Translator { builder, state, registers: BTreeMap::new(), landings: BTreeMap::new() };

    let mut is_reached = true;
    for (position, &op) in program.0.iter().chain([&Op::Return { line: NOTHING }]).enumerate() {
        if let Some(landing) = translator.landings.remove(&(position as u32)) {
            if is_reached {
                translator.builder.ins().jump(landing, &[]);
            }
            translator.enter(landing);
            is_reached = true;
        }
        if is_reached {
            translator.op(op);
            is_reached = !matches!(op, Op::Jump { .. } | Op::Return { .. });
        }
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(module.target_config());
}

struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    state: Value,
    registers: BTreeMap<usize, Variable>,
    /// The blocks that jumps lead to, by position.
    landings: BTreeMap<u32, Block>,
}

impl Translator<'_> {
    fn op(&mut self, op: Op) {
        let (at, value) = match op {
            Op::Fixed { at, bits } => (at, self.builder.ins().f64const(f64::from_bits(bits))),
            Op::Load { at, word } => {
                (at, self.builder.ins().load(types::F64, MemFlagsData::trusted(), self.state, offset(word)))
            }
            Op::Unary { at, operator } => (at, self.unary(operator, at)),
            Op::Binary { at, operator } => (at, self.binary(operator, at)),
            _ => return self.act(op),
        };
        let register = self.register(at.into());
        self.builder.def_var(register, value);
    }

    /// The operations that give no value.
    fn act(&mut self, op: Op) {
        match op {
            Op::Store { at, word } => {
                let value = self.get(at.into());
                self.builder.ins().store(MemFlagsData::trusted(), value, self.state, offset(word));
            }
            Op::Branch { at, wanted, to } => {
                let value = self.get(at.into());
                let holds = self.truth(value);
                self.branch(holds, wanted, to);
            }
            Op::Compare { at, test, wanted, to } => {
                let (a, b) = self.pair(at);
                let holds = self.compare(test, a, b);
                self.branch(holds, wanted, to);
            }
            Op::Jump { to } => {
                let landing = self.landing(to);
                self.builder.ins().jump(landing, &[]);
            }
            Op::Return { line } => {
                let line = self.builder.ins().iconst(types::I32, i64::from(line));
                self.builder.ins().return_(&[line]);
            }
            _ => {}
        }
    }

    fn unary(&mut self, operator: Unary, at: u8) -> Value {
        let x = self.get(at.into());
        match operator {
            Unary::Negate => self.builder.ins().fneg(x),
            Unary::Abs => self.builder.ins().fabs(x),
            Unary::Floor => self.builder.ins().floor(x),
            Unary::Ceil => self.builder.ins().ceil(x),
            Unary::Not => {
                let holds = self.truth(x);
                self.pick(holds, 0.0, 1.0)
            }
        }
    }

    fn binary(&mut self, operator: Binary, at: u8) -> Value {
        let (a, b) = self.pair(at);
        let holds = match operator {
            Binary::Add => return self.builder.ins().fadd(a, b),
            Binary::Subtract => return self.builder.ins().fsub(a, b),
            Binary::Multiply => return self.builder.ins().fmul(a, b),
            Binary::Divide => return self.builder.ins().fdiv(a, b),
            Binary::Remainder => {
                let quotient = self.builder.ins().fdiv(a, b);
                let times = self.builder.ins().trunc(quotient);
                let product = self.builder.ins().fmul(b, times);
                return self.builder.ins().fsub(a, product);
            }
            Binary::Min | Binary::Max => {
                let takes_first =
                    self.compare(if operator == Binary::Min { Test::Less } else { Test::Greater }, a, b);
                return self.builder.ins().select(takes_first, a, b);
            }
            Binary::Compare(test) => self.compare(test, a, b),
            Binary::And | Binary::Or | Binary::Xor => {
                let a = self.truth(a);
                let b = self.truth(b);
                match operator {
                    Binary::And => self.builder.ins().band(a, b),
                    Binary::Or => self.builder.ins().bor(a, b),
                    _ => self.builder.ins().bxor(a, b),
                }
            }
        };
        self.pick(holds, 1.0, 0.0)
    }

    fn compare(&mut self, test: Test, a: Value, b: Value) -> Value {
        let condition = match test {
            Test::Less => FloatCC::LessThan,
            Test::AtMost => FloatCC::LessThanOrEqual,
            Test::Greater => FloatCC::GreaterThan,
            Test::AtLeast => FloatCC::GreaterThanOrEqual,
            Test::Equal => FloatCC::Equal,
            Test::Unequal => FloatCC::NotEqual,
        };
        self.builder.ins().fcmp(condition, a, b)
    }

    fn truth(&mut self, x: Value) -> Value {
        let zero = self.builder.ins().f64const(0.0);
        self.compare(Test::Unequal, x, zero)
    }

    fn pick(&mut self, holds: Value, then: f64, otherwise: f64) -> Value {
        let then = self.builder.ins().f64const(then);
        let otherwise = self.builder.ins().f64const(otherwise);
        self.builder.ins().select(holds, then, otherwise)
    }

    fn branch(&mut self, holds: Value, wanted: bool, to: u32) {
        let landing = self.landing(to);
        let next = self.builder.create_block();
        let (then, otherwise) = if wanted { (landing, next) } else { (next, landing) };
        self.builder.ins().brif(holds, then, &[], otherwise, &[]);
        self.enter(next);
    }

    /// Jumps only go forward, so all ways into a block are known by the time it starts.
    fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    fn landing(&mut self, position: u32) -> Block {
        *self.landings.entry(position).or_insert_with(|| self.builder.create_block())
    }

    fn register(&mut self, at: usize) -> Variable {
        *self.registers.entry(at).or_insert_with(|| self.builder.declare_var(types::F64))
    }

    fn get(&mut self, at: usize) -> Value {
        let register = self.register(at);
        self.builder.use_var(register)
    }

    fn pair(&mut self, at: u8) -> (Value, Value) {
        (self.get(at.into()), self.get(usize::from(at) + 1))
    }
}

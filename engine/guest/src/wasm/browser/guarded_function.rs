//! One function's code, with the guards between its instructions.

use wasm_encoder::{BlockType, Function, Ieee32, Ieee64, Instruction, InstructionSink, ValType};

use super::guards::Guard;
use crate::wasm::stop::TABLE_ELEMENTS_MAX;

const STOP_FUNCTION: u32 = 0;
const NAN_32: u32 = 0x7fc0_0000;
const NAN_64: u64 = 0x7ff8_0000_0000_0000;
/// The bytes of the memory that the module may use. It is imported, and so the first global.
const SIZE_GLOBAL: u32 = 0;
pub(super) const PAGE_BITS: i64 = 16;
/// The locals that are added to each function, for a value that a guard looks at twice. Two for addresses follow.
const SPARES: [ValType; 5] = [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128];

/// What the guards of all functions refer to.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub(super) fuel_global: u32,
    /// By the job's `memory_mb`.
    pub(super) pages_max: u64,
    /// By the module's own word.
    pub(super) declared_pages_max: u64,
}

pub(super) struct GuardedFunction {
    function: Function,
    places: Places,
    first_spare: u32,
    /// The cost of the instructions since fuel was last paid.
    owed: i64,
}

impl GuardedFunction {
    pub(super) fn new(parameters: u32, mut locals: Vec<(u32, ValType)>, places: Places) -> Self {
        let first_spare = parameters + locals.iter().map(|&(count, _)| count).sum::<u32>();
        locals.extend(SPARES.map(|kind| (1, kind)));
        locals.push((2, ValType::I32));
        let mut guarded = Self { function: Function::new(locals), places, first_spare, owed: 1 };
        guarded.check_fuel();
        guarded
    }

    pub(super) fn finish(self) -> Function {
        self.function
    }

    /// `reach` is how far beyond its address a load or a store ends.
    pub(super) fn add(&mut self, instruction: &Instruction<'_>, reach: Option<u64>) -> Result<(), String> {
        use Instruction::*;
        if is_relaxed(instruction) {
            return Err("it has relaxed SIMD, whose results differ from browser to browser".to_owned());
        }
        let is_free =
            matches!(instruction, Nop | Drop | Block(_) | Loop(_) | Unreachable | Return | Else | End);
        self.owed += i64::from(!is_free);
        self.guard_before(instruction);
        if let Some(reach) = reach {
            self.check_access(instruction, reach);
        }
        match instruction {
            MemorySize(_) => self.push_pages(),
            MemoryGrow(_) => self.grow_memory(),
            _ => _ = self.function.instruction(instruction),
        }
        match instruction {
            Loop(_) => self.check_fuel(),
            _ => self.make_nan_canonical(instruction),
        }
        Ok(())
    }

    fn guard_before(&mut self, instruction: &Instruction<'_>) {
        use Instruction::*;
        match *instruction {
            Unreachable => {
                self.code().i32_const(Guard::Unreachable as i32).call(STOP_FUNCTION);
                self.owed = 0;
            }
            Loop(_) | If(_) | Else | End | Br(_) | BrIf(_) | BrTable(..) | Return | Call(_)
            | ReturnCall(_) => self.pay(),
            CallIndirect { .. } | ReturnCallIndirect { .. } => self.pay(),
            MemoryCopy { .. } | MemoryFill(_) | MemoryInit { .. } => {
                self.pay_for_length();
                self.check_ranges(matches!(instruction, MemoryCopy { .. }));
            }
            TableCopy { .. } | TableFill(_) | TableInit { .. } => self.pay_for_length(),
            MemoryGrow(_) => self.check_fuel(),
            TableGrow(table) => {
                self.pay_for_length();
                self.limit_table(table);
            }
            _ => {}
        }
    }

    fn pay(&mut self) {
        let fuel = self.places.fuel_global;
        let owed = std::mem::take(&mut self.owed);
        if owed > 0 {
            self.code().global_get(fuel).i64_const(owed).i64_sub().global_set(fuel);
        }
    }

    /// The length is on top of the stack, and stays there.
    fn pay_for_length(&mut self) {
        let fuel = self.places.fuel_global;
        let length = self.spare(ValType::I32);
        self.code()
            .local_tee(length)
            .global_get(fuel)
            .local_get(length)
            .i64_extend_i32_u()
            .i64_sub()
            .global_set(fuel);
        self.check_fuel();
    }

    fn check_fuel(&mut self) {
        let fuel = self.places.fuel_global;
        self.pay();
        self.code().global_get(fuel).i64_const(0).i64_le_s();
        self.stop_if(Guard::Fuel);
    }

    /// The growth is on top of the stack, and stays there.
    fn limit_table(&mut self, table: u32) {
        let growth = self.spare(ValType::I32);
        self.code().local_tee(growth).local_get(growth).i64_extend_i32_u();
        self.code().table_size(table).i64_extend_i32_u().i64_add();
        self.code().i64_const(TABLE_ELEMENTS_MAX as i64).i64_gt_u();
        self.stop_if(Guard::Table);
    }

    fn push_pages(&mut self) {
        self.code().global_get(SIZE_GLOBAL).i64_const(PAGE_BITS).i64_shr_u().i32_wrap_i64();
    }

    /// The pages are there already, so only the size changes.
    fn grow_memory(&mut self) {
        let size = self.spare(ValType::I64);
        self.code().i64_extend_i32_u().i64_const(PAGE_BITS).i64_shl();
        self.code().global_get(SIZE_GLOBAL).i64_add().local_set(size);
        let Places { pages_max, declared_pages_max, .. } = self.places;
        self.stop_above(size, pages_max, Guard::Memory);
        self.stop_above(size, declared_pages_max, Guard::Growth);
        self.push_pages();
        self.code().local_get(size).global_set(SIZE_GLOBAL);
    }

    fn stop_above(&mut self, size: u32, pages: u64, guard: Guard) {
        self.code().local_get(size).i64_const((pages as i64) << PAGE_BITS).i64_gt_u();
        self.stop_if(guard);
    }

    /// Leaves the stack as it is: an address, and above it the value if the instruction takes one.
    fn check_access(&mut self, instruction: &Instruction<'_>, reach: u64) {
        let address = self.address_spare();
        let value = value_taken_by(instruction).map(|kind| self.spare(kind));
        if let Some(value) = value {
            self.code().local_set(value);
        }
        self.code().local_tee(address).i64_const(reach as i64);
        self.check_end(address);
        if let Some(value) = value {
            self.code().local_get(value);
        }
    }

    /// Leaves the stack as it is: a target, a source and a length.
    fn check_ranges(&mut self, is_source_in_memory: bool) {
        let target = self.address_spare();
        let source = target + 1;
        let length = self.spare(ValType::I32);
        self.code().local_set(length).local_set(source).local_tee(target);
        for address in [target].into_iter().chain(is_source_in_memory.then_some(source)) {
            self.code().local_get(length).i64_extend_i32_u();
            self.check_end(address);
        }
        self.code().local_get(source).local_get(length);
    }

    /// Takes a length from the stack.
    fn check_end(&mut self, address: u32) {
        self.code().local_get(address).i64_extend_i32_u().i64_add().global_get(SIZE_GLOBAL).i64_gt_u();
        self.stop_if(Guard::Bounds);
    }

    /// After the instructions that Cranelift does it for. A NaN is what does not equal itself.
    fn make_nan_canonical(&mut self, instruction: &Instruction<'_>) {
        use Instruction::*;
        let (kind, nan, equal) = match instruction {
            F32Add | F32Sub | F32Mul | F32Div | F32Min | F32Max | F32Sqrt | F32Ceil | F32Floor | F32Trunc
            | F32Nearest | F32DemoteF64 => (ValType::F32, F32Const(Ieee32::new(NAN_32)), F32Eq),
            F64Add | F64Sub | F64Mul | F64Div | F64Min | F64Max | F64Sqrt | F64Ceil | F64Floor | F64Trunc
            | F64Nearest | F64PromoteF32 => (ValType::F64, F64Const(Ieee64::new(NAN_64)), F64Eq),
            F32x4Add | F32x4Sub | F32x4Mul | F32x4Div | F32x4Min | F32x4Max | F32x4Sqrt | F32x4Ceil
            | F32x4Floor | F32x4Trunc | F32x4Nearest | F32x4DemoteF64x2Zero => {
                (ValType::V128, V128Const(i128::from(NAN_32) * (1 << 96 | 1 << 64 | 1 << 32 | 1)), F32x4Eq)
            }
            F64x2Add | F64x2Sub | F64x2Mul | F64x2Div | F64x2Min | F64x2Max | F64x2Sqrt | F64x2Ceil
            | F64x2Floor | F64x2Trunc | F64x2Nearest | F64x2PromoteLowF32x4 => {
                (ValType::V128, V128Const(i128::from(NAN_64) * (1 << 64 | 1)), F64x2Eq)
            }
            _ => return,
        };
        let value = self.spare(kind);
        let select = if kind == ValType::V128 { V128Bitselect } else { Select };
        for step in [LocalTee(value), nan, LocalGet(value), LocalGet(value), equal, select] {
            self.function.instruction(&step);
        }
    }

    fn stop_if(&mut self, guard: Guard) {
        self.code().if_(BlockType::Empty).i32_const(guard as i32).call(STOP_FUNCTION).unreachable().end();
    }

    fn spare(&self, kind: ValType) -> u32 {
        self.first_spare + SPARES.iter().take_while(|&&spare| spare != kind).count() as u32
    }

    fn address_spare(&self) -> u32 {
        self.first_spare + SPARES.len() as u32
    }

    fn code(&mut self) -> InstructionSink<'_> {
        self.function.instructions()
    }
}

fn value_taken_by(access: &Instruction<'_>) -> Option<ValType> {
    use Instruction::*;
    Some(match access {
        I32Store(_) | I32Store8(_) | I32Store16(_) => ValType::I32,
        I64Store(_) | I64Store8(_) | I64Store16(_) | I64Store32(_) => ValType::I64,
        F32Store(_) => ValType::F32,
        F64Store(_) => ValType::F64,
        V128Store(_) => ValType::V128,
        V128Load8Lane { .. } | V128Load16Lane { .. } | V128Load32Lane { .. } | V128Load64Lane { .. } => {
            ValType::V128
        }
        V128Store8Lane { .. } | V128Store16Lane { .. } | V128Store32Lane { .. } | V128Store64Lane { .. } => {
            ValType::V128
        }
        _ => return None,
    })
}

#[rustfmt::skip]
fn is_relaxed(instruction: &Instruction<'_>) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        I8x16RelaxedSwizzle | I32x4RelaxedTruncF32x4S | I32x4RelaxedTruncF32x4U | I32x4RelaxedTruncF64x2SZero
            | I32x4RelaxedTruncF64x2UZero | F32x4RelaxedMadd | F32x4RelaxedNmadd | F64x2RelaxedMadd
            | F64x2RelaxedNmadd | I8x16RelaxedLaneselect | I16x8RelaxedLaneselect | I32x4RelaxedLaneselect
            | I64x2RelaxedLaneselect | F32x4RelaxedMin | F32x4RelaxedMax | F64x2RelaxedMin | F64x2RelaxedMax
            | I16x8RelaxedQ15mulrS | I16x8RelaxedDotI8x16I7x16S | I32x4RelaxedDotI8x16I7x16AddS
    )
}

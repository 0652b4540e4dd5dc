//! Rewrites a module so that it keeps by itself what wasmtime would enforce: its limits, and canonical NaNs.
//!
//! Its fuel is counted as wasmtime counts it, but for the start of an instance, which costs a little more here.
//! So what reaches its end in a browser reaches it on any node.
//!
//! A browser has addresses for only about a hundred memories, and frees one only when it collects garbage. So all
//! instances import one memory, and each checks its accesses against the size that its own would have.

use std::collections::VecDeque;

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    CodeSection, ConstExpr, EntityType, GlobalSection, GlobalType, ImportSection, MemArg, MemorySection,
    MemoryType, Module, SectionId, TypeSection, ValType,
};
use wasmparser::{Data, DataKind, Operator, Parser, Payload};

use super::guarded_function::{GuardedFunction, PAGE_BITS, Places};
use crate::wasm::WasmModel;
use crate::wasm::stop::{self, TABLE_ELEMENTS_MAX, TABLES_MAX};

const PAGES_PER_MB: u64 = 16;

type Rewritten<T> = Result<T, reencode::Error<String>>;

/// Why a module stops itself. It passes the position in [`Self::ALL`] to the import `guards.stop`.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    Unreachable,
    Fuel,
    Memory,
    Table,
    /// The memory would be larger than the module itself allows.
    Growth,
    Bounds,
}

impl Guard {
    pub(super) const ALL: [Self; 6] =
        [Self::Unreachable, Self::Fuel, Self::Memory, Self::Table, Self::Growth, Self::Bounds];
}

pub(super) struct Guarded {
    pub(super) bytes: Vec<u8>,
    /// Of its memory, at the start and at most.
    pub(super) pages: u32,
    pub(super) pages_max: u32,
}

/// Takes a module that has passed `interface::check_whole`.
pub(super) fn add(bytes: &[u8], model: &WasmModel) -> Result<Guarded, String> {
    let rewritten = Rewriter::survey(bytes, model).and_then(|mut rewriter| {
        let mut module = Module::new();
        rewriter.parse_core_module(&mut module, Parser::new(0), bytes)?;
        Ok(Guarded {
            bytes: module.finish(),
            pages: rewriter.pages as u32,
            pages_max: rewriter.places.pages_max as u32,
        })
    });
    rewritten.map_err(|error| match error {
        reencode::Error::UserError(why) => why,
        error => error.to_string(),
    })
}

/// Whether it is sure to lie within the memory that an instance starts with.
fn fits(data: &Data<'_>, pages: u64) -> Rewritten<bool> {
    let DataKind::Active { offset_expr, .. } = &data.kind else { return Ok(true) };
    let offset = offset_expr.get_operators_reader().into_iter().collect::<Result<Vec<_>, _>>()?;
    let [Operator::I32Const { value }, Operator::End] = offset[..] else { return Ok(false) };
    Ok(u64::from(value as u32) + data.data.len() as u64 <= pages << PAGE_BITS)
}

/// It adds a last type, a last global, and first imports: a function, a global and the memory.
struct Rewriter {
    /// For each type.
    parameters: Vec<u32>,
    /// The types of the functions that are yet to be rewritten.
    functions: VecDeque<u32>,
    places: Places,
    /// What is left once an instance has started.
    fuel: i64,
    /// Of the memory, when an instance starts.
    pages: u64,
    /// Of the instruction that was last read, if it is a load or a store.
    reach: Option<u64>,
    has_added_import: bool,
    has_added_global: bool,
}

impl Rewriter {
    fn survey(bytes: &[u8], model: &WasmModel) -> Rewritten<Self> {
        let refuse = |why: String| Err(reencode::Error::UserError(why));
        let pages_max = model.memory_mb as u64 * PAGES_PER_MB;
        let mut rewriter = Self {
            parameters: Vec::new(),
            functions: VecDeque::new(),
            places: Places { fuel_global: 1, pages_max, declared_pages_max: pages_max },
            pages: 0,
            reach: None,
            fuel: model.fuel as i64 - 2,
            has_added_import: false,
            has_added_global: false,
        };
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::TypeSection(types) => {
                    for signature in types.into_iter_err_on_gc_types() {
                        rewriter.parameters.push(signature?.params().len() as u32);
                    }
                }
                Payload::FunctionSection(types) => {
                    rewriter.functions = types.into_iter().collect::<Result<_, _>>()?
                }
                Payload::TableSection(tables) if tables.count() as usize > TABLES_MAX => {
                    return refuse(format!("it may have {TABLES_MAX} tables at most"));
                }
                Payload::TableSection(tables) => {
                    for table in tables {
                        let elements = table?.ty.initial;
                        if elements > TABLE_ELEMENTS_MAX as u64 {
                            return refuse(stop::too_large_a_table());
                        }
                        rewriter.fuel -= elements as i64;
                    }
                }
                Payload::MemorySection(memories) => {
                    for memory in memories {
                        let memory = memory?;
                        if memory.initial > pages_max {
                            return refuse(stop::too_much_memory(model.memory_mb));
                        }
                        rewriter.pages = memory.initial;
                        rewriter.places.declared_pages_max = memory.maximum.unwrap_or(pages_max);
                    }
                }
                Payload::GlobalSection(globals) => {
                    rewriter.places.fuel_global += globals.count();
                    rewriter.fuel -= globals.range().len() as i64;
                }
                Payload::ElementSection(elements) => rewriter.fuel -= elements.range().len() as i64,
                Payload::DataSection(segments) => {
                    rewriter.fuel -= segments.range().len() as i64;
                    for data in segments {
                        if !fits(&data?, rewriter.pages)? {
                            return refuse(
                                "its data must lie at fixed addresses within its memory".to_owned(),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(rewriter)
    }

    fn add_import(&mut self, imports: &mut ImportSection) {
        imports.import("guards", "stop", EntityType::Function(self.parameters.len() as u32));
        imports.import("guards", "size", GlobalType { val_type: ValType::I64, mutable: true, shared: false });
        let minimum = self.places.pages_max;
        let memory =
            MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None };
        imports.import("guards", "memory", memory);
        self.has_added_import = true;
    }

    fn add_global(&mut self, globals: &mut GlobalSection) {
        let fuel = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
        globals.global(fuel, &ConstExpr::i64_const(self.fuel));
        self.has_added_global = true;
    }
}

impl Reencode for Rewriter {
    type Error = String;

    fn function_index(&mut self, index: u32) -> Rewritten<u32> {
        Ok(index + 1)
    }

    fn global_index(&mut self, index: u32) -> Rewritten<u32> {
        Ok(index + 1)
    }

    /// An access is as wide as its largest alignment.
    fn mem_arg(&mut self, access: wasmparser::MemArg) -> Rewritten<MemArg> {
        self.reach = Some(access.offset + (1 << access.max_align));
        utils::mem_arg(self, access)
    }

    /// The imported memory takes its place.
    fn parse_memory_section(
        &mut self,
        _: &mut MemorySection,
        _: wasmparser::MemorySectionReader<'_>,
    ) -> Rewritten<()> {
        Ok(())
    }

    fn parse_type_section(
        &mut self,
        types: &mut TypeSection,
        section: wasmparser::TypeSectionReader<'_>,
    ) -> Rewritten<()> {
        utils::parse_type_section(self, types, section)?;
        types.ty().function([ValType::I32], []);
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: wasmparser::ImportSectionReader<'_>,
    ) -> Rewritten<()> {
        self.add_import(imports);
        utils::parse_import_section(self, imports, section)
    }

    fn parse_global_section(
        &mut self,
        globals: &mut GlobalSection,
        section: wasmparser::GlobalSectionReader<'_>,
    ) -> Rewritten<()> {
        utils::parse_global_section(self, globals, section)?;
        self.add_global(globals);
        Ok(())
    }

    /// For a module that has no imports or no globals of its own.
    fn intersperse_section_hook(
        &mut self,
        module: &mut Module,
        _: Option<SectionId>,
        next: Option<SectionId>,
    ) -> Rewritten<()> {
        let is_past = |section: SectionId| next.is_none_or(|next| next as u8 > section as u8);
        if !self.has_added_import && is_past(SectionId::Import) {
            let mut imports = ImportSection::new();
            self.add_import(&mut imports);
            module.section(&imports);
        }
        if !self.has_added_global && is_past(SectionId::Global) {
            let mut globals = GlobalSection::new();
            self.add_global(&mut globals);
            module.section(&globals);
        }
        Ok(())
    }

    /// Names and debug information would be of the old indices.
    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: wasmparser::CustomSectionReader<'_>,
    ) -> Rewritten<()> {
        Ok(())
    }

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: wasmparser::FunctionBody<'_>,
    ) -> Rewritten<()> {
        let signature = self.functions.pop_front().expect("a valid module declares each function");
        let mut locals = Vec::new();
        for group in body.get_locals_reader()? {
            let (count, kind) = group?;
            locals.push((count, self.val_type(kind)?));
        }
        let mut function = GuardedFunction::new(self.parameters[signature as usize], locals, self.places);
        for operator in body.get_operators_reader()? {
            let instruction = self.instruction(operator?)?;
            function.add(&instruction, self.reach.take()).map_err(reencode::Error::UserError)?;
        }
        code.function(&function.finish());
        Ok(())
    }
}

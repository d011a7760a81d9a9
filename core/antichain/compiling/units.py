"""The first stage: lowers one specialisation of a function to LLVM bitcode.

numba optimises every function, wraps it for Python and generates its machine code, and then does
so again inside each caller. A unit stops before that work, which `entry_points` does only for the
functions that Python calls.
"""

from typing import Any

from attrs import frozen

# Globals that numba fills in when it loads a function: environments, addresses, recursive calls.
_PROCESS_STATE_PREFIXES = "_ZN08NumbaEnv", "numba.dynamic.globals", ".numba.unresolved$"


@frozen(eq=False)
class Unit:
    """The unoptimised code of a specialisation and of its callees."""

    signature: Any
    descriptor: Any  # numba's `FunctionDescriptor`
    bitcode: bytes


class UnitLibrary:
    """Implements the part of numba's `CodeLibrary` that lowering and linking use."""

    recorded_timings = None

    def __init__(self, numba: Any, codegen: Any, bitcode: bytes | None = None) -> None:
        self.codegen = codegen
        self._llvm = numba.core.codegen.ll
        self._bitcode = bitcode
        self._module: Any = None
        self._libraries: dict[Any, None] = {}
        self._reload_init: set[object] = set()

    def create_ir_module(self, name: str) -> Any:
        return self.codegen._create_empty_module(name)

    def add_ir_module(self, ir_module: Any) -> None:
        module = self._llvm.parse_assembly(str(ir_module))
        # Most of what numba emits is loads and stores of locals. This halves the later work.
        passes = self._llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_aggressive_dce_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self.codegen._pass_builder())
        if self._module is None:
            self._module = module
        else:
            self._module.link_in(module)

    def add_linking_library(self, library: Any) -> None:
        self._libraries[library] = None

    def link_module(self, name: str) -> Any:
        """Return a module with the function `name` and only the definitions that it reaches."""
        module = self._module
        for library in self._libraries:
            self._reload_init |= library._reload_init
            module.link_in(library._get_module_for_linking(), preserve=True)
        for value in (*module.functions, *module.global_variables):
            if value.linkage.name in ("external", "common") and not value.is_declaration:
                value.linkage = "external" if value.name == name else "linkonce_odr"
        passes = self._llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, self.codegen._pass_builder())
        return module

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        if self._module is None:
            self._module = self._llvm.parse_bitcode(self._bitcode)
        return self._module


def compile_unit(
    numba: Any, dispatcher: Any, argument_types: tuple[Any, ...], key: str
) -> Unit | None:
    """Return the unit, or None if the code holds state that only numba's own loader sets up."""
    description, compiler = dispatcher.targetdescr, numba.core.compiler
    flags = description.options.parse_as_flags(compiler.Flags(), dispatcher.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    library = UnitLibrary(numba, dispatcher.targetctx.codegen())
    pipeline = compiler.Compiler(
        dispatcher.typingctx,
        dispatcher.targetctx,
        library,
        argument_types,
        None,
        flags,
        dispatcher.locals,
    )
    state = pipeline.state
    state.func_id = numba.core.bytecode.FunctionIdentity.from_function(dispatcher.py_func)
    # numba's identifier is a counter, so units from different processes could share a symbol.
    state.func_id.unique_id = key
    state.bc, state.lifted = numba.core.bytecode.ByteCode(state.func_id), ()
    result = pipeline._compile_bytecode()
    descriptor = result.fndesc
    module = library.link_module(descriptor.mangled_name)
    names = [variable.name for variable in module.global_variables]
    if library._reload_init or any(name.startswith(_PROCESS_STATE_PREFIXES) for name in names):
        return None
    module.get_function(descriptor.mangled_name).linkage = "linkonce_odr"
    descriptor.typemap = descriptor.calltypes = None
    return Unit(result.signature, descriptor, module.as_bitcode())

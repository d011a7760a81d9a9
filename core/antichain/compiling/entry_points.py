"""The second stage: machine code for a unit that Python calls."""

from copy import copy
from typing import Any

from attrs import frozen

from antichain.compiling.units import Unit, UnitLibrary


@frozen(eq=False)
class EntryPoint:
    """A self-contained object file that exports a wrapper for Python and its environment."""

    signature: Any
    descriptor: Any  # numba's `FunctionDescriptor`
    environment: Any  # the Python constants that the wrapper reads
    object_code: bytes
    external_symbols: tuple[str, ...]


def compile_entry_point(numba: Any, dispatcher: Any, unit: Unit) -> EntryPoint:
    """Wrap `unit` for Python, optimise it together with its callees, and generate its code."""
    context = dispatcher.targetctx.subtarget()
    context.refresh()
    codegen = context.codegen()
    descriptor = context.fndesc = copy(unit.descriptor)
    environment = numba.core.environment.Environment.from_fndesc(descriptor)
    context.environment = environment
    library = UnitLibrary(numba, codegen)
    library.add_linking_library(UnitLibrary(numba, codegen, unit.bitcode))
    library.add_linking_library(numba.core.runtime.rtsys.library)
    with context.push_code_library(library):
        release_gil = dispatcher.targetoptions.get("nogil", False)
        context.create_cpython_wrapper(library, descriptor, environment, None, release_gil)
    module = library.link_module(descriptor.llvm_cpython_wrapper_name)
    module.get_global_variable(descriptor.env_name).linkage = "common"
    _optimize_module(numba, codegen, module)
    # A weak symbol could bind to another object's copy, which was optimised for other callers.
    for value in (*module.functions, *module.global_variables):
        if value.linkage.name == "linkonce_odr":
            value.linkage = "internal"
    values = *module.functions, *module.global_variables
    symbols = [value.name for value in values if value.is_declaration]
    external_symbols = tuple(name for name in symbols if not name.startswith("llvm."))
    object_code = codegen._tm.emit_object(module)
    return EntryPoint(unit.signature, descriptor, environment, object_code, external_symbols)


def _optimize_module(numba: Any, codegen: Any, module: Any) -> None:
    llvm = numba.core.codegen.ll
    options = llvm.create_pipeline_tuning_options(int(numba.config.OPT))
    options.loop_vectorization = bool(numba.config.LOOP_VECTORIZE)
    options.slp_vectorization = bool(numba.config.SLP_VECTORIZE)
    # Loops over vertices and words are short. Unrolling them adds a third to LLVM's time.
    options.loop_unrolling = options.loop_interleaving = False
    builder = llvm.create_pass_builder(codegen._tm, options)
    builder.getModulePassManager().run(module, builder)


def load_entry_point(numba: Any, context: Any, entry_point: EntryPoint) -> Any:
    """Link `entry_point` into this process, and return numba's `CompileResult` for it."""
    llvm, descriptor = numba.core.codegen.ll, entry_point.descriptor
    # A refresh imports all of numba's implementations, and registers their run-time symbols.
    if not all(map(llvm.address_of_symbol, entry_point.external_symbols)):
        context.refresh()
    codegen = context.codegen()
    engine = codegen._engine._ee
    engine.add_object_file(llvm.ObjectFileRef.from_data(entry_point.object_code))
    engine.finalize_object()
    codegen.set_env(descriptor.env_name, entry_point.environment)
    address = engine.get_function_address(descriptor.llvm_cpython_wrapper_name)
    function = numba._dynfunc.make_function(
        descriptor.lookup_module(), descriptor.qualname, "", address, entry_point.environment, ()
    )
    return numba.core.compiler.compile_result(
        target_context=context,
        entry_point=function,
        signature=entry_point.signature,
        fndesc=descriptor,
        environment=entry_point.environment,
        objectmode=False,
        lifted=(),
        metadata={},
    )

"""SIMD vectors as numba values, so that a kernel can work on many glyphs at once.

A `Vector` holds one lane for each of WIDTH glyphs and lives in vector registers, which
numba's own loop vectoriser will not do for a running sum. Only generic LLVM operations are
emitted: LLVM splits them to fit whatever the CPU has, from NEON and SSE2 to AVX-512.
Integer lanes are unsigned and wrap around.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 64


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, WIDTH))


register_model(Vector)(_VectorModel)


def _define_intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def _call_llvm(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    element = vectors[0].type.element
    suffix = f"i{element.width}" if isinstance(element, ir.IntType) else "f32"
    signature = ir.FunctionType(result, [vector.type for vector in vectors])
    declared = cgutils.get_or_insert_function(
        builder.module, signature, f"llvm.{name}.v{WIDTH}{suffix}"
    )
    return builder.call(declared, vectors)


def _get_row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, row_type = signature.args[:2]
    data = context.make_array(table)(context, builder, arguments[0]).data
    rows = builder.bitcast(data, context.get_value_type(Vector(table.dtype)).as_pointer())
    return builder.gep(rows, [context.cast(builder, arguments[1], row_type, types.intp)])


def _emit_broadcast(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), WIDTH)(None))


@_define_intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """Load a row of a contiguous table of WIDTH columns. Bounds are not checked."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_get_row_address(context, builder, signature, arguments), align=1)

    return Vector(table.dtype)(table, row), emit_code


@_define_intrinsic
def store(_: Any, table: Any, row: Any, vector: Any) -> Any:
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], _get_row_address(context, builder, signature, arguments), align=1
        )

    return types.void(table, row, Vector(table.dtype)), emit_code


@_define_intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """Return a vector with `number` in every lane."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _emit_broadcast(builder, arguments[0])

    return Vector(number)(number), emit_code


@_define_intrinsic
def zero_where(_: Any, bits: Any, vector: Any) -> Any:
    """Clear each lane whose bit is set."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), WIDTH))
        return builder.select(mask, arguments[1].type(None), arguments[1])

    return vector(types.uint64, vector), emit_code


def _define_binary(instruction: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def type_call(_: Any, first: Any, second: Any) -> Any:
        def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, *arguments)

        return first(first, first), emit_code

    return _define_intrinsic(type_call)


add = _define_binary(ir.IRBuilder.add)
subtract = _define_binary(ir.IRBuilder.sub)
minimum = _define_binary(lambda builder, a, b: _call_llvm(builder, "umin", a.type, a, b))
add_saturating = _define_binary(lambda builder, a, b: _call_llvm(builder, "uadd.sat", a.type, a, b))


@_define_intrinsic
def square(_: Any, vector: Any) -> Any:
    """Square 8-bit lanes into 16-bit lanes."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = builder.zext(arguments[0], context.get_value_type(signature.return_type))
        return builder.mul(wide, wide)

    return Vector(types.uint16)(Vector(types.uint8)), emit_code


@_define_intrinsic
def reduce_max(_: Any, vector: Any) -> Any:
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call_llvm(builder, "vector.reduce.umax", arguments[0].type.element, arguments[0])

    return vector.dtype(vector), emit_code


@_define_intrinsic
def scaled_sqrt(_: Any, vector: Any, scale: Any) -> Any:
    """Return `round(sqrt(lane) * scale)` in 32-bit lanes."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = builder.uitofp(arguments[0], ir.VectorType(ir.FloatType(), WIDTH))
        roots = _call_llvm(builder, "sqrt", floats.type, floats)
        scaled = builder.fmul(roots, _emit_broadcast(builder, arguments[1]))
        rounded = builder.fadd(scaled, _emit_broadcast(builder, ir.FloatType()(0.5)))
        return builder.fptosi(rounded, context.get_value_type(signature.return_type))

    return Vector(types.uint32)(vector, types.float32), emit_code

"""Compiles and runs a script through the shared libraries in the given folder, with no header and no C compiler."""

import sys
from ctypes import CDLL, CFUNCTYPE, Structure, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p


class Value(Structure):
    _fields_ = [("header", c_uint64), ("payload", c_int64)]


class Text(Structure):
    _fields_ = [("data", c_char_p), ("length", c_size_t)]


runtime = CDLL(f"{sys.argv[1]}/libges-runtime.so.0")
compiler = CDLL(f"{sys.argv[1]}/libges-compiler.so.0")
runtime.ges_integer.restype = runtime.ges_message_argument.restype = Value
runtime.ges_value_text.restype = Text


@CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)
def on_answer(user, context, message):
    print(runtime.ges_value_text(runtime.ges_message_argument(c_void_p(message), c_size_t(0))).data.decode())
    return 0


program, host, question = c_void_p(), c_void_p(), c_void_p()
script = b'on Ask(number) { emit Answer(text: "twice is " + number * 2) }'
assert compiler.ges_compile_string(b"double.ges", script, byref(program), None) == 0
assert runtime.ges_host_create(None, byref(host)) == 0
assert runtime.ges_host_on(host, b"Answer(text)", on_answer, None) == 0
assert runtime.ges_host_load(host, program, 0, None, None) == 0
assert runtime.ges_host_start(host, None) == 0
assert runtime.ges_signature_parse(None, b"Ask(number)", byref(question)) == 0
assert runtime.ges_host_send(host, question, byref(runtime.ges_integer(c_int64(21))), c_size_t(1), None) == 0
assert runtime.ges_host_run_to_completion(host, None) == 0
runtime.ges_signature_release(question)
runtime.ges_program_release(program)
assert runtime.ges_host_destroy(host) == 0

/// Game Event Script for C++17: owning types and one-line bindings on the C API. See docs/cpp.md.
///
/// It needs neither exceptions nor RTTI. A program links only the libraries whose functions it calls.
#ifndef GES_GES_HPP
#define GES_GES_HPP

#include "ges/cpp/containers.hpp"
#include "ges/cpp/host.hpp"
#include "ges/cpp/loading.hpp"

#endif

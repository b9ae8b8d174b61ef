// PoCL's binaries hold bitcode, from which it compiles and links again at the first launch of each grid size.
// Everything that Kiln knows about their private format, and about PoCL's settings, is here.
#pragma once

#include <pack_generated.h>

#include <optional>
#include <string>

namespace kiln::compiler::pocl {

// The environment setting that makes PoCL compile for the work-group sizes that the kernels require.
// PoCL 3.1 reads it once, so variants that differ in it cannot share a process.
std::string specialisation(const format::VariantT& variant);

// The values of the environment settings that change what PoCL compiles.
std::string code_settings();

// The binary with no bitcode, and with one function a kernel, which serves every grid. Its bytes depend only on the
// code. Nothing if it is not in a known version of PoCL's format. It must be for a CPU.
std::optional<std::string> seal(std::string_view binary, const format::VariantT& variant);

// PoCL opens a kernel's code only at launch, and version 7 reports success even when that fails. This opens all that
// PoCL has unpacked for this process.
void open_unpacked_functions();

}  // namespace kiln::compiler::pocl

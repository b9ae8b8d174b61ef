#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "format/matcher.hpp"
#include "pack/destination.hpp"
#include "pack/read.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

using Json = nlohmann::ordered_json;

std::string declaration(const format::Argument& argument) {
  const format::ArgumentKind kind = argument.kind();
  const std::string space = argument.type()->str().ends_with('*') ? lower_case(EnumNameArgumentKind(kind)) + ' ' : "";
  return space + argument.type()->str() + ' ' + argument.name()->str();
}

Json kernel_json(const format::Kernel& kernel) {
  Json json{{"name", kernel.name()->str()},
            {"work_group", nullptr},
            {"local_memory", kernel.local_memory()},
            {"arguments", Json::array()}};
  if (const auto* size = kernel.work_group()) json["work_group"] = {size->Get(0), size->Get(1), size->Get(2)};
  for (const format::Argument* argument : *kernel.arguments()) {
    json["arguments"].push_back({{"name", argument->name()->str()},
                                 {"type", argument->type()->str()},
                                 {"kind", lower_case(EnumNameArgumentKind(argument->kind()))},
                                 {"size", argument->size()}});
  }
  return json;
}

Words conditions_of(const format::Family& family, const format::Rule& rule) {
  Words conditions;
  for (const format::Condition* condition : *rule.conditions()) conditions.push_back(describe(family, *condition));
  return conditions;
}

Json target_json(const format::Index& index, const format::Target& target) {
  const format::Compatibility& ties = *target.compatibility();
  Json json{{"name", target.name()->str()},
            {"encoding", lower_case(EnumNameEncoding(target.encoding()))},
            {"machine_code", target.machine_code()},
            {"tuned_on", GetString(target.tuned_on())},
            {"compatibility",
             {{"architecture", GetString(ties.architecture())},
              {"device_name", GetString(ties.device_name())},
              {"device_version", GetString(ties.device_version())},
              {"driver_version", GetString(ties.driver_version())},
              {"platform_version", GetString(ties.platform_version())}}},
            {"families", Json::array()},
            {"variants", Json::array()}};
  for (const format::Family* family : *target.families()) {
    Json rules = Json::array();
    for (const format::Rule* rule : *family->rules()) {
      rules.push_back({{"when", conditions_of(*family, *rule)},
                       {"variant", target.variants()->Get(rule->variant())->name()->str()}});
    }
    json["families"].push_back({{"name", family->name()->str()}, {"contract", family->contract()}, {"rules", rules}});
  }
  for (const format::Variant* variant : *target.variants()) {
    const format::Blob& blob = *index.blobs()->Get(variant->blob());
    Json kernels = Json::array(), constants = Json::object();
    for (const format::Kernel* kernel : *variant->kernels()) kernels.push_back(kernel_json(*kernel));
    for (const format::Constant* constant : *variant->constants())
      constants[constant->name()->str()] = constant->value();
    json["variants"].push_back({{"name", variant->name()->str()},
                                {"size", blob.size()},
                                {"stored_size", blob.stored_size()},
                                {"kernels", kernels},
                                {"constants", constants}});
  }
  return json;
}

void print_kernel(const format::Kernel& kernel) {
  Words arguments;
  for (const format::Argument* argument : *kernel.arguments()) arguments.push_back(declaration(*argument));
  fmt::print("    {}({})", kernel.name()->str(), join(arguments));
  if (const auto* size = kernel.work_group())
    fmt::print(", work-group {}x{}x{}", size->Get(0), size->Get(1), size->Get(2));
  if (kernel.local_memory() > 0) fmt::print(", {} bytes of local memory", kernel.local_memory());
  fmt::print("\n");
}

void print_target(const format::Index& index, const format::Target& target) {
  fmt::print("\ntarget {}\n  {}, {}; rules for {}\n", describe(target), lower_case(EnumNameEncoding(target.encoding())),
             target.machine_code() ? "machine code" : "not machine code", GetString(target.tuned_on()));
  for (const format::Family* family : *target.families()) {
    fmt::print("  family {}, contract {}\n", family->name()->str(), family->contract());
    for (const format::Rule* rule : *family->rules()) {
      const Words conditions = conditions_of(*family, *rule);
      fmt::print("    {} -> {}\n", conditions.empty() ? "always" : join(conditions),
                 target.variants()->Get(rule->variant())->name()->str());
    }
  }
  for (const format::Variant* variant : *target.variants()) {
    const format::Blob& blob = *index.blobs()->Get(variant->blob());
    fmt::print("  variant {}: {} bytes, {} stored\n", variant->name()->str(), blob.size(), blob.stored_size());
    for (const format::Kernel* kernel : *variant->kernels()) print_kernel(*kernel);
  }
}

void inspect(const Arguments& arguments) {
  const Path file = arguments.operands.front();
  const format::Pack pack = open_pack(file);
  const format::Index& index = pack.index();
  const std::string version = fmt::format("{}.{}", pack.header().major, pack.header().minor);
  const std::uintmax_t size = std::filesystem::file_size(file);
  if (arguments.has("json")) {
    Json json{{"format", version}, {"producer", index.producer()->str()}, {"size", size}, {"targets", Json::array()}};
    for (const format::Target* target : *index.targets()) json["targets"].push_back(target_json(index, *target));
    return fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
  }
  fmt::print("{}: {} bytes, format {}, made by {}\n", file.string(), size, version, index.producer()->str());
  for (const format::Target* target : *index.targets()) print_target(index, *target);
}

void verify(const Arguments& arguments) {
  Words failures;
  for (const std::string& file : arguments.operands) {
    try {
      fmt::print("{} is intact: {}\n", file, join(names_of(read_pack(file))));
    } catch (const Error& failure) {
      failures.emplace_back(failure.what());
    }
  }
  if (!failures.empty()) throw Error("{}", join(failures, "\nkiln: "));
}

void devices(const Arguments& arguments) {
  const std::vector<Device> all = list_devices();
  if (arguments.has("json")) return fmt::print("{}", to_json(all));
  if (all.empty()) fmt::print("This machine has no OpenCL device.\n");
  for (const Device& device : all) {
    fmt::print("{}: {}\n   {}, {} bytes of local memory, work-groups up to {}, {}; table {}\n", device.number,
               describe(device.identity), device.type, device.limits.local_memory, device.limits.max_work_group,
               device.has_double ? "double" : "no double", table_for(device, installed("share/kiln/targets")).name);
  }
}

const Option json_option{"json", "", "print JSON"};

}  // namespace

Command inspect_command() {
  return {"inspect", "PACK", "List a pack's targets, rules and kernels", 1, 1, {json_option}, inspect};
}
Command verify_command() { return {"verify", "PACK...", "Check every byte of packs", 1, any_number, {}, verify}; }
Command devices_command() {
  return {"devices", "", "List this machine's OpenCL devices", 0, 0, {json_option}, devices};
}

}  // namespace kiln::compiler

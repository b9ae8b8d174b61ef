// From a problem to a variant.
#include "library.hpp"

namespace kiln {
namespace {

class Selection {
 public:
  Selection(const kiln_library& library, const kiln_problem& problem, std::size_t skip)
      : library_(library), problem_(problem), skip_(skip) {}

  const kiln_variant& choose() {
    const kiln_variant* preferred = library_.preferred;
    const kiln_variant* found = nullptr;
    if (preferred || !library_.preferred_text.empty()) {
      found = first([&](const format::Matcher& matcher, const format::Rule& rule, const kiln_variant& variant) {
        return (preferred ? &variant == preferred : variant.named_by_environment) && matcher.axes_fit(rule);
      });
    }
    if (!found) {
      found = first([&](const format::Matcher& matcher, const format::Rule& rule, const kiln_variant& variant) {
        if (matcher.fits(rule)) return true;
        // Rules for other axes are never in the running, and would bury the rest.
        if (library_.logging && matcher.axes_fit(rule)) pass_over(variant, matcher.why_not(rule));
        return false;
      });
    }
    if (library_.logging) {
      library_.log(format::describe(problem_) + " -> " + (found ? found->name() : "nothing") + passed_over_);
    }
    if (!found) fail();
    if (!library_.trace_path.empty() && problem_.fact_count > 0) library_.trace(problem_);
    found->trace();
    return *found;
  }

 private:
  template <class Fits>
  const kiln_variant* first(const Fits& fits) {
    for (const OpenFamily& family : library_.families) {
      if (!format::same_name(family.name, problem_.family) || family.entry->contract() != problem_.contract) continue;
      const format::Matcher matcher(*family.entry, {problem_.facts, problem_.fact_count});
      for (const OpenRule& rule : family.rules) {
        if ((rule.excluded & matcher.stated_values()) != 0) continue;
        if (fits(matcher, *rule.entry, *rule.variant) && take(*rule.variant)) return rule.variant;
      }
    }
    return nullptr;
  }

  bool take(const kiln_variant& variant) {
    if (variant.state == kiln_variant::State::failed) {
      failed_ = &variant;
      if (library_.logging) pass_over(variant, "it failed to load");
      return false;
    }
    if (skip_ == 0) return true;
    --skip_;
    if (library_.logging) pass_over(variant, "the caller declined it");
    return false;
  }

  void pass_over(const kiln_variant& variant, const std::string& reason) {
    passed_over_ += text(passed_over_.empty() ? "; passed over " : ", ", variant.name(), " (", reason, ')');
  }

  [[noreturn]] void fail() const {
    if (failed_) throw Error(*failed_->failure);
    std::string message = "no variant for " + format::describe(problem_);
    kiln_status status = KILN_NO_VARIANT;
    for (const OpenTarget& target : library_.targets) {
      const format::Family* family = format::find_family(*target.entry, problem_.family);
      message += "\n  " + target.source->name + " (" + target.entry->name()->str() + ") ";
      if (!family) {
        message += "does not hold this family";
      } else if (family->contract() == problem_.contract) {
        message += "has no rule that fits: the pack was cut down, or the device lacks the type";
      } else {
        status = KILN_BAD_PACK;
        message += text("was built for calling contract ", family->contract(), ", not ", problem_.contract,
                        "; build it again with this version of kiln pack");
      }
    }
    throw Error(status, message);
  }

  const kiln_library& library_;
  const kiln_problem& problem_;
  std::size_t skip_;
  const kiln_variant* failed_ = nullptr;
  std::string passed_over_;
};

}  // namespace
}  // namespace kiln

kiln_status kiln_select(kiln_library* library, const kiln_problem* problem, size_t skip, const kiln_variant** variant) {
  return kiln::guarded([&] {
    kiln::require_argument(library && problem && problem->family && variant, "an argument of kiln_select is null");
    *variant = &kiln::Selection(*library, *problem, skip).choose();
  });
}

void kiln_prefer(kiln_library* library, const kiln_variant* variant) { library->preferred = variant; }

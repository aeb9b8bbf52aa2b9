// The part of split-stages that serves the GPU schedule: see kernels/gpu_rows.cl.
#pragma once

#include <string>
#include <vector>

#include "compiler/analysis/shared_lists.h"
#include "compiler/passes/build.h"

namespace fal::ir {

/// A struct that grows field by field, and a variable of it.
class Bundle {
 public:
  Bundle(Module& module, std::string name) : module_(module), name_(std::move(name)) {}

  Expr add(const std::string& name, const Type& type) {
    if (record_ == nullptr) {
      record_ = &module_.structs.emplace_back(StructType{name_ + "_fields", {}});
      Type whole = TypeKind::Struct;
      whole.record = record_;
      var_ = module_.newVar(name_, whole);
    }
    record_->fields.push_back({name, type});
    return memberOf(use(var_), static_cast<int64_t>(record_->fields.size()) - 1);
  }

  /// Null while it has no field.
  Var* var() const { return var_; }

  /// Makes the variable a field of the context, which the skeleton knows as `setting`.
  void publish(Region& region, Stage& stage, const std::string& setting) const {
    var_->storage = Storage::Worker;
    region.workerVars.push_back(var_);
    stage.settings.push_back({setting, "", nullptr, {}, var_});
    stage.settings.push_back({setting + "_TYPE", "", nullptr, var_->type});
  }

 private:
  Module& module_;
  std::string name_;
  StructType* record_ = nullptr;
  Var* var_ = nullptr;
};

struct Partial {
  Reduction reduction;
  Expr value;
  SourceRange range;
};

/// Adds the function that merges another lane's `bundle`, which has a field for each partial result, in
/// order.
void addMerge(Module& module, Stage& stage, const char* name, const Bundle& bundle,
              const std::vector<Partial>& partials);

/// Adds the functions with which lanes combine their partial results, and marks the appends that a work-group
/// may gather.
void combineLanes(Module& module, Region& region, Stage& stage);
/// Adds a second form of the body, which stops at each neighbour list that lanes may share.
void shareLists(Module& module, Region& region, Stage& stage);

}  // namespace fal::ir

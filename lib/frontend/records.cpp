#include "frontend/records.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

#include "edf/signature.hpp"
#include "frontend/record_layout.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

constexpr std::size_t most_listed_fields = 4096;

// What a union holds is not known, and a tag beside it must not be made up.
bool holds_union(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr &&
         (record->isUnion() ||
          llvm::any_of(record->fields(), [](auto* field) { return holds_union(field->getType()); }) ||
          llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) { return holds_union(base.getType()); }));
}

void list_fields(QualType type, std::int64_t offset, bool is_tag, const ASTContext& context,
                 std::vector<edf::Field>& fields) {
  if (fields.size() == most_listed_fields) return;
  const auto repeat = [&](QualType element, std::uint64_t count) {
    const std::int64_t size = context.getTypeSizeInChars(element).getQuantity();
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(count, most_listed_fields); ++i)
      list_fields(element, offset + static_cast<std::int64_t>(i) * size, is_tag, context, fields);
  };
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type))
    return repeat(array->getElementType(), array->getZExtSize());
  if (const auto* complex = type->getAs<ComplexType>()) return repeat(complex->getElementType(), 2);
  if (const auto* vector = type->getAs<VectorType>()) return repeat(vector->getElementType(), vector->getNumElements());
  if (type->isIncompleteType()) return;
  if (const auto element = element_of(type, context))
    return fields.push_back({offset, *element, is_tag || type->isEnumeralType()});

  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion()) return;
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  is_tag |= holds_union(type);
  for (const CXXBaseSpecifier& base : record->bases())
    list_fields(base.getType(), offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(),
                is_tag, context, fields);
  for (const FieldDecl* field : record->fields())
    if (!field->isBitField())
      list_fields(field->getType(),
                  offset + static_cast<std::int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8), is_tag,
                  context, fields);
}

// The path to a pointer, which ends where a library's type begins. Without `in_libraries`, those hold none.
std::optional<std::string> find_pointer(QualType type, const ASTContext& context, bool in_libraries) {
  type = context.getBaseElementType(type);
  if (type->isPointerOrReferenceType() || type->isMemberPointerType()) return "";
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return std::nullopt;
  const bool is_foreign = context.getSourceManager().isInSystemHeader(record->getLocation()) ||
                          record->getQualifiedNameAsString().starts_with("vcc::");
  if (is_foreign && !in_libraries) return std::nullopt;
  for (const CXXBaseSpecifier& base : record->bases())
    if (auto path = find_pointer(base.getType(), context, in_libraries)) return path;
  for (const FieldDecl* field : record->fields()) {
    const auto rest = find_pointer(field->getType(), context, in_libraries);
    if (!rest) continue;
    if (is_foreign) return "";
    return cat(field->getNameAsString(), field->getName().empty() || rest->empty() ? "" : ".", *rest);
  }
  return std::nullopt;
}

}  // namespace

edf::Record record_of(QualType type, const ASTContext& context) {
  edf::Record record{type.getAsString(context.getPrintingPolicy()), {}, layout_of(type, context)};
  list_fields(type, 0, false, context, record.fields);
  return record;
}

std::optional<std::string> pointer_field_of(QualType type, const ASTContext& context) {
  // An aggregate may hold a span beside the pointer.
  const auto own = find_pointer(type, context, false);
  return own ? own : find_pointer(type, context, true);
}

}  // namespace vcc::frontend

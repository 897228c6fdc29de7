#include "frontend/record_layout.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

#include "edf/json.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

class LayoutWriter {
 public:
  explicit LayoutWriter(const ASTContext& context) : context_(context) {}

  edf::Json write(QualType type) const {
    if (const auto element = element_of(type, context_)) return edf::element_names[static_cast<std::size_t>(*element)];
    edf::Json layout{{"size", context_.getTypeSizeInChars(type).getQuantity()},
                     {"alignment", context_.getTypeAlignInChars(type).getQuantity()}};
    const auto repeating = [&](QualType element) {
      layout["element"] = write(element);
      return layout;
    };
    if (const ConstantArrayType* array = context_.getAsConstantArrayType(type))
      return repeating(array->getElementType());
    if (const auto* vector = type->getAs<VectorType>()) return repeating(vector->getElementType());
    if (const QualType element = argument_of(type, "array"); !element.isNull()) return repeating(element);
    const QualType part =
        type->isAnyComplexType() ? type->castAs<ComplexType>()->getElementType() : argument_of(type, "complex");
    if (!part.isNull() && part->isRealFloatingType() && element_of(part, context_))
      return cat('c', context_.getTypeSize(type));
    layout["members"] = edf::Json::array();
    if (!is_opaque(type)) add_members(type, 0, layout["members"]);
    return layout;
  }

 private:
  // The T of std::name<T, ...>, or null.
  static QualType argument_of(QualType type, StringRef name) {
    const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    const bool is_it = instance != nullptr && instance->isInStdNamespace() && instance->getName() == name;
    return is_it ? instance->getTemplateArgs()[0].getAsType() : QualType();
  }

  // Bytes that no member may leave out, or a copy made member by member would lose them. Neighbours become one.
  static void add_opaque(std::int64_t begin, std::int64_t end, edf::Json& members) {
    if (!members.empty() && members.back()[0].get<std::string>().starts_with('(')) {
      const std::int64_t earlier = members.back()[1];
      if (earlier + members.back()[2]["size"].get<std::int64_t>() >= begin) {
        begin = earlier;
        members.erase(members.size() - 1);
      }
    }
    members.push_back({cat("(bytes at ", begin, ')'),
                       begin,
                       {{"size", end - begin}, {"alignment", 1}, {"members", edf::Json::array()}}});
  }

  static bool is_opaque(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return record == nullptr || record->isUnion() || record->isInStdNamespace();
  }

  void add_members(QualType type, std::int64_t offset, edf::Json& members) const {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record->isEmpty()) return;
    if (!argument_of(type, "array").isNull()) return members.push_back({"values", offset, write(type)});
    if (is_opaque(type))
      return add_opaque(offset, offset + context_.getTypeInfoDataSizeInChars(type).Width.getQuantity(), members);
    const ASTRecordLayout& layout = context_.getASTRecordLayout(record);
    for (const CXXBaseSpecifier& base : record->bases())
      add_members(base.getType(),
                  offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), members);
    for (const FieldDecl* field : record->fields()) {
      if (field->isUnnamedBitField() || field->isZeroSize(context_) || field->getType()->isIncompleteType()) continue;
      const auto bit = static_cast<std::int64_t>(layout.getFieldOffset(field->getFieldIndex()));
      const std::int64_t place = offset + bit / 8;
      if (field->isBitField()) {
        add_opaque(place, offset + (bit + field->getBitWidthValue() + 7) / 8, members);
      } else if (field->isAnonymousStructOrUnion()) {
        add_members(field->getType(), place, members);
      } else {
        members.push_back({field->getNameAsString(), place, write(field->getType())});
      }
    }
  }

  const ASTContext& context_;
};

}  // namespace

std::optional<edf::Element> element_of(QualType type, const ASTContext& context) {
  if (type->isBooleanType()) return edf::Element::Bool;
  const std::uint64_t bits = context.getTypeSize(type);
  if (type->isIntegralOrEnumerationType() && bits <= 64 && !type->isBitIntType())
    return edf::element_named(cat(type->isSignedIntegerOrEnumerationType() ? 'i' : 'u', bits));
  if (type->isRealFloatingType() && (bits == 32 || bits == 64)) return edf::element_named(cat('f', bits));
  const std::string name = type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy());
  if (!name.starts_with("vcc::Half<")) return std::nullopt;
  return name.find("Brain") != std::string::npos ? edf::Element::Bf16 : edf::Element::F16;
}

std::string layout_of(QualType type, const ASTContext& context) { return edf::dump(LayoutWriter(context).write(type)); }

}  // namespace vcc::frontend

#include "compiler/syntax/ast_builder.h"

#include <algorithm>
#include <map>

#include "compiler/syntax/literals.h"

namespace fal::syntax {
namespace {

using ast::ExprKind;
using ast::StmtKind;
using ir::Op;
using ir::TypeKind;
using P = FalParser;
using Terminal = antlr4::tree::TerminalNode;

constexpr int maxHeight = 400;

struct BinaryOperator {
  Op op;
  int precedence;
};

BinaryOperator binaryOperator(std::string_view text) {
  static const std::map<std::string_view, BinaryOperator> table = {
      {"||", {Op::Or, 1}},         {"&&", {Op::And, 2}},          {"|", {Op::BitOr, 3}},
      {"^", {Op::BitXor, 4}},      {"&", {Op::BitAnd, 5}},        {"==", {Op::Equal, 6}},
      {"!=", {Op::NotEqual, 6}},   {"<", {Op::Less, 7}},          {"<=", {Op::LessEqual, 7}},
      {">", {Op::Greater, 7}},     {">=", {Op::GreaterEqual, 7}}, {"<<", {Op::ShiftLeft, 8}},
      {">>", {Op::ShiftRight, 8}}, {"+", {Op::Add, 9}},           {"-", {Op::Subtract, 9}},
      {"*", {Op::Multiply, 10}},   {"/", {Op::Divide, 10}},       {"%", {Op::Remainder, 10}}};
  return table.at(text);
}

/// The type that words such as `long unsigned int` spell.
std::optional<TypeKind> builtinType(std::vector<std::string_view> words) {
  static const std::map<std::string, TypeKind> table = {
      {"void", TypeKind::Void},     {"bool", TypeKind::Bool},          {"float", TypeKind::Float},
      {"double", TypeKind::Double}, {"char", TypeKind::Char},          {"charunsigned", TypeKind::UChar},
      {"", TypeKind::Int},          {"unsigned", TypeKind::UInt},      {"long", TypeKind::Long},
      {"longlong", TypeKind::Long}, {"longunsigned", TypeKind::ULong}, {"longlongunsigned", TypeKind::ULong}};
  std::sort(words.begin(), words.end());
  const bool repeats = std::adjacent_find(words.begin(), words.end(), [](auto a, auto b) {
                         return a == b && a != "long";
                       }) != words.end();
  std::string key;
  for (const std::string_view word : words) key += word == "int" || word == "signed" ? "" : word;
  const auto found = table.find(key);
  if (found == table.end() || repeats) return std::nullopt;
  const bool standsAlone = found->second < TypeKind::Char || found->second > TypeKind::ULong;
  return standsAlone && words.size() > 1 ? std::nullopt : std::optional(found->second);
}

class Builder {
 public:
  Builder(const Tokens& tokens, ast::Program& program, Diagnostics& diagnostics)
      : tokens_(tokens), program_(program), diagnostics_(diagnostics) {}

  void item(P::ItemContext* tree) {
    P::FunctionContext* function = tree->function();
    if (function == nullptr) {
      if (tree->type() != nullptr) program_.globals.push_back(declaration(tree));
      return;
    }
    if (function->block() == nullptr) return;
    ast::Function& result = program_.functions.emplace_back();
    if (tree->type() != nullptr) {
      result.head = declarator(type(tree->type()), tree->declarator(), nullptr);
    } else {
      result.head.type = &program_.types.emplace_back();
      result.head.name = name(tree->Name());
    }
    result.head.range = ast::spanning(name(tree->getStart()).range, result.head.name.range);
    for (P::ParameterContext* each : function->parameter()) {
      ast::Declarator parameter =
          declarator(type(each->type()), each->declarator(), expr(each->assignment()));
      parameter.range = range(each);
      const bool isVoid =
          parameter.type->form == ast::TypeForm::Builtin && parameter.type->kind == TypeKind::Void;
      if (!isVoid || !parameter.name.empty()) result.parameters.push_back(std::move(parameter));
    }
    result.body = block(function->block());
  }

  const ast::Expr* expr(P::ExpressionContext* tree) {
    if (tree == nullptr) return nullptr;
    const ast::Expr* result = nullptr;
    for (P::AssignmentContext* each : tree->assignment())
      result = result == nullptr ? expr(each) : node(ExprKind::Comma, range(tree), {result, expr(each)});
    return result;
  }

 private:
  ast::Name name(antlr4::Token* token) const {
    const Token& ours = tokens_[token->getTokenIndex()];
    return {ours.text, ours.range};
  }
  ast::Name name(Terminal* terminal) const {
    return terminal != nullptr ? name(terminal->getSymbol()) : ast::Name();
  }
  ast::Name name(P::GraphTagContext* tag) const { return tag != nullptr ? name(tag->Name()) : ast::Name(); }
  SourceRange range(antlr4::ParserRuleContext* tree) const {
    return ast::spanning(name(tree->getStart()).range, name(tree->getStop()).range);
  }

  // Declarations

  const ast::Type* type(P::TypeContext* tree) {
    ast::Type& result = program_.types.emplace_back();
    P::BaseTypeContext* base = tree->baseType();
    result.isConst = !tree->Const().empty();
    result.isStatic = !tree->Static().empty();
    result.range = range(base);
    switch (base->getStart()->getType()) {
      case P::Struct:
        result.form = ast::TypeForm::Struct;
        result.name = name(base->Name());
        result.defines = base->fields() != nullptr;
        if (!result.defines) break;
        for (P::DeclarationContext* field : base->fields()->declaration())
          result.fields.push_back(declaration(field));
        break;
      case P::TypeName:
        result.form = base->GetType() != nullptr ? ast::TypeForm::CopyOf : ast::TypeForm::Named;
        result.name = name(base->TypeName());
        break;
      case P::Graph:
        result.kind = TypeKind::Graph;
        if (base->type() != nullptr) result.weight = type(base->type());
        break;
      case P::Dense:
        result.kind = ir::denseKindNamed(name(base->Dense()).text);
        result.weight = type(base->type());
        break;
      case P::Point: result.kind = TypeKind::Point; break;
      case P::Edge: result.kind = TypeKind::Edge; break;
      case P::Set: result.kind = TypeKind::Set; break;
      case P::Collection: result.kind = TypeKind::Collection; break;
      default: result.kind = spelledType(base);
    }
    return &result;
  }

  TypeKind spelledType(P::BaseTypeContext* tree) {
    std::vector<std::string_view> words;
    for (Terminal* word : tree->TypeWord()) words.push_back(name(word).text);
    const std::optional<TypeKind> kind = builtinType(std::move(words));
    if (!kind) diagnostics_.report(Diag::BadTypeWords, range(tree));
    return kind.value_or(TypeKind::Int);
  }

  ast::Declarator declarator(const ast::Type* base, P::DeclaratorContext* tree, const ast::Expr* initial) {
    if (tree == nullptr) return {base, {}, {}, 0, {}, nullptr, base->range};
    ast::Declarator result = {base,    name(tree->Name()), name(tree->graphTag()), tree->Star().size(), {},
                              initial, range(tree)};
    for (P::DimensionContext* dimension : tree->dimension())
      result.dimensions.push_back(expr(dimension->argument()));
    return result;
  }

  /// `rest` is what follows the declarator.
  template <typename Tree>
  ast::Declarator variable(const ast::Type* base, P::DeclaratorContext* tree, Tree* rest) {
    ast::Declarator result = declarator(base, tree, expr(rest->initializer()));
    if (rest->shape() == nullptr) return result;
    for (P::AssignmentContext* extent : rest->shape()->assignment()) result.shape.push_back(expr(extent));
    return result;
  }

  /// Of a declaration, or of an item that is one.
  template <typename Tree>
  const ast::Declaration* declaration(Tree* tree) {
    ast::Declaration& result = program_.declarations.emplace_back();
    result.isTypedef = tree->Typedef() != nullptr;
    result.type = type(tree->type());
    P::VariablesContext* variables = tree->variables();
    if (variables == nullptr) return &result;
    result.declarators.push_back(variable(result.type, tree->declarator(), variables));
    for (P::VariableContext* each : variables->variable()) {
      ast::Declarator next = variable(result.type, each->declarator(), each);
      if (next.graph.empty()) next.graph = result.declarators.back().graph;
      result.declarators.push_back(std::move(next));
    }
    return &result;
  }

  // Statements

  ast::Stmt* newStmt(StmtKind kind, SourceRange where, const ast::Expr* value = nullptr) {
    ast::Stmt& result = program_.stmts.emplace_back();
    result.kind = kind;
    result.range = value != nullptr ? ast::spanning(where, value->range) : where;
    result.value = value;
    return &result;
  }

  ast::Stmt* block(P::BlockContext* tree) {
    ast::Stmt* result = newStmt(StmtKind::Block, name(tree->getStart()).range);
    for (P::StatementContext* each : tree->statement()) result->children.push_back(statement(each));
    return result;
  }

  /// The declaration or expression statement of a statement or of a `for`.
  template <typename Tree>
  const ast::Stmt* simpleStatement(Tree* tree) {
    if (P::ExpressionStatementContext* plain = tree->expressionStatement())
      return newStmt(StmtKind::Expression, range(plain), expr(plain->expression()));
    ast::Stmt* result = newStmt(StmtKind::Declaration, range(tree->declaration()));
    result->declaration = declaration(tree->declaration());
    return result;
  }

  const ast::Stmt* statement(P::StatementContext* tree) {
    static const std::map<size_t, StmtKind> kinds = {{P::If, StmtKind::If},
                                                     {P::Single, StmtKind::Single},
                                                     {P::While, StmtKind::For},
                                                     {P::Do, StmtKind::DoWhile},
                                                     {P::For, StmtKind::For},
                                                     {P::Foreach, StmtKind::Foreach},
                                                     {P::Switch, StmtKind::Switch},
                                                     {P::Case, StmtKind::Case},
                                                     {P::Default, StmtKind::Case},
                                                     {P::Break, StmtKind::Break},
                                                     {P::Continue, StmtKind::Continue},
                                                     {P::Return, StmtKind::Return},
                                                     {P::Parallel, StmtKind::Sections}};
    const auto found = kinds.find(tree->getStart()->getType());
    if (found == kinds.end())
      return tree->block(0) != nullptr ? block(tree->block(0)) : simpleStatement(tree);

    const ast::Expr* value =
        tree->assignment() != nullptr ? expr(tree->assignment()) : expr(tree->expression());
    ast::Stmt* result = newStmt(found->second, name(tree->getStart()).range, value);
    if (P::IterationContext* iteration = tree->iteration()) {
      if (result->kind == StmtKind::For) result->kind = StmtKind::ForIn;
      result->name = name(iteration->Name());
      result->step = expr(iteration->skipped);
      result->value = expr(iteration->things);
      result->filter = expr(iteration->expression());
      result->range = ast::spanning(result->range, range(iteration));
    } else if (P::CountingContext* counting = tree->counting()) {
      result->other = simpleStatement(counting);
      result->value = expr(counting->test);
      result->step = expr(counting->step);
      result->range = ast::spanning(result->range, range(counting));
    }
    for (P::BlockContext* each : tree->block()) result->children.push_back(block(each));
    if (result->kind == StmtKind::Switch) result->children = result->children[0]->children;
    if (tree->statement(0) != nullptr) result->body = statement(tree->statement(0));
    if (tree->Else() != nullptr) result->other = statement(tree->statement(1));
    return result;
  }

  // Expressions

  ast::Expr* node(ExprKind kind, SourceRange where, std::vector<const ast::Expr*> operands = {},
                  ast::Name spelling = {}, Op op = Op::Add) {
    int height = 1;
    for (const ast::Expr* operand : operands) height = std::max(height, operand->height + 1);
    if (height == maxHeight)
      diagnostics_.report(Diag::NestedTooDeeply, {where.file, where.begin, where.begin});
    return &program_.exprs.emplace_back(
        ast::Expr{kind, op, spelling, std::move(operands), nullptr, {}, where, height});
  }

  const ast::Expr* literal(ir::Expr value) {
    ast::Expr* result = node(ExprKind::Literal, value->range);
    result->literal = std::move(value);
    return result;
  }

  ast::Expr* typeNode(P::TypeNameContext* tree) {
    ast::Expr* result = node(ExprKind::Type, range(tree));
    result->type = {type(tree->type()), {}, name(tree->graphTag()), tree->Star().size(), {}, nullptr,
                    range(tree)};
    return result;
  }

  const ast::Expr* expr(P::ArgumentContext* tree) {
    if (tree == nullptr) return nullptr;
    return tree->typeName() != nullptr ? typeNode(tree->typeName()) : expr(tree->initializer());
  }

  const ast::Expr* expr(P::InitializerContext* tree) {
    if (tree == nullptr) return nullptr;
    if (tree->braces() == nullptr) return expr(tree->assignment());
    std::vector<const ast::Expr*> items;
    for (P::InitializerContext* each : tree->braces()->initializer()) items.push_back(expr(each));
    return node(ExprKind::Braces, range(tree), std::move(items));
  }

  const ast::Expr* expr(P::AssignmentContext* tree) {
    if (tree == nullptr) return nullptr;
    if (P::IterationContext* iteration = tree->iteration()) {
      const ast::Expr* filter = expr(iteration->expression());
      return node(ExprKind::Subgraph, range(tree),
                  {expr(iteration->things), filter != nullptr ? filter : literal(ir::boolean(true))},
                  name(iteration->Name()));
    }
    const ast::Expr* left = expr(tree->binary());
    const ast::Expr* right = expr(tree->assignment());
    if (right == nullptr) return left;
    if (tree->op == nullptr)
      return node(ExprKind::Conditional, range(tree), {left, expr(tree->expression()), right});
    const ast::Name op = name(tree->op);
    if (op.text == "=") return node(ExprKind::Assign, range(tree), {left, right}, op);
    if (tree->op->getType() == P::Redux)
      return node(ExprKind::Redux, range(tree), {left, right}, op,
                  op.text == "ReduxSum=" ? Op::Add : Op::Multiply);
    return node(ExprKind::Compound, range(tree), {left, right}, op,
                binaryOperator(op.text.substr(0, op.text.size() - 1)).op);
  }

  const ast::Expr* expr(P::BinaryContext* tree) {
    const std::vector<P::UnaryContext*> operands = tree->unary();
    std::vector<const ast::Expr*> values = {expr(operands[0])};
    std::vector<ast::Name> waiting;
    const auto reduceDownTo = [&](int precedence) {
      for (; !waiting.empty() && binaryOperator(waiting.back().text).precedence >= precedence;
           waiting.pop_back()) {
        const ast::Expr* right = values.back();
        values.pop_back();
        values.back() = node(ExprKind::Binary, ast::spanning(values.back()->range, right->range),
                             {values.back(), right}, waiting.back(), binaryOperator(waiting.back().text).op);
      }
    };
    for (size_t i = 1; i < operands.size(); ++i) {
      const ast::Name op = name(tree->ops[i - 1]);
      reduceDownTo(binaryOperator(op.text).precedence);
      waiting.push_back(op);
      values.push_back(expr(operands[i]));
    }
    reduceDownTo(0);
    return values[0];
  }

  const ast::Expr* step(ExprKind kind, SourceRange where, const ast::Expr* place, ast::Name op) {
    return node(kind, where, {place, literal(ir::constant(TypeKind::Int, 1, op.range))}, op,
                op.text == "++" ? Op::Add : Op::Subtract);
  }

  const ast::Expr* prefixed(P::UnaryContext* tree) {
    const ast::Expr* operand = expr(tree->unary());
    const ast::Name op = name(tree->op);
    switch (tree->op->getType()) {
      case P::Step: return step(ExprKind::Compound, range(tree), operand, op);
      case P::Star: return node(ExprKind::Dereference, range(tree), {operand});
      case P::Ampersand: return node(ExprKind::AddressOf, range(tree), {operand});
      case P::Plus: return node(ExprKind::Unary, range(tree), {operand}, op, Op::Add);
      case P::Minus: return node(ExprKind::Unary, range(tree), {operand}, op, Op::Negate);
      default:
        return node(ExprKind::Unary, range(tree), {operand}, op, op.text == "!" ? Op::Not : Op::Complement);
    }
  }

  const ast::Expr* expr(P::UnaryContext* tree) {
    if (tree->op != nullptr) return prefixed(tree);
    if (tree->Sizeof() != nullptr) return node(ExprKind::Sizeof, range(tree), {expr(tree->argument())});
    if (tree->typeName() != nullptr) {
      ast::Expr* cast = node(ExprKind::Cast, range(tree), {expr(tree->unary())});
      cast->type = typeNode(tree->typeName())->type;
      return cast;
    }
    const ast::Expr* result = primary(tree);
    for (P::SuffixContext* suffix : tree->suffix()) {
      const SourceRange where = ast::spanning(name(tree->getStart()).range, range(suffix));
      if (suffix->Name() != nullptr) {
        result = node(ExprKind::Member, where, {result}, name(suffix->Name()));
      } else if (suffix->Step() != nullptr) {
        result = step(ExprKind::Postfix, where, result, name(suffix->Step()));
      } else if (suffix->call == nullptr) {
        result = node(ExprKind::Index, where, {result, expr(suffix->expression())});
      } else {
        std::vector<const ast::Expr*> operands = {result};
        for (P::ArgumentContext* argument : suffix->argument()) operands.push_back(expr(argument));
        result = node(ExprKind::Call, where, std::move(operands));
      }
    }
    return result;
  }

  std::string unquoted(const ast::Name& token) {
    const std::optional<std::string> text = unquote(token.text);
    if (!text) diagnostics_.report(Diag::BadEscape, token.range);
    return text.value_or("?");
  }

  const ast::Expr* primary(P::UnaryContext* tree) {
    const ast::Name first = name(tree->getStart());
    if (tree->expression() != nullptr) {
      // The range takes in the parentheses, so that the text of a larger expression is balanced.
      ast::Expr& inner = program_.exprs.emplace_back(*expr(tree->expression()));
      inner.range =
          ast::spanning(first.range, tokens_[tree->expression()->getStop()->getTokenIndex() + 1].range);
      return &inner;
    }
    ir::Expr value;
    switch (tree->getStart()->getType()) {
      case P::Name: return node(ExprKind::Name, first.range, {}, first);
      case P::Truth: return literal(ir::constant(TypeKind::Bool, first.text == "true" ? 1 : 0, first.range));
      case P::Number: value = numberValue(first.text, first.range); break;
      case P::Character:
        if (const std::string text = unquoted(first); text.size() == 1)
          value = ir::constant(TypeKind::Char, text[0], first.range);
        break;
      default:
        std::string text;
        for (Terminal* piece : tree->String()) text += unquoted(name(piece));
        value = ir::stringConstant(std::move(text),
                                   ast::spanning(first.range, name(tree->String().back()).range));
    }
    if (!value) diagnostics_.report(Diag::BadLiteral, first.range, {first.str()});
    return literal(value ? value : ir::boolean(false));
  }

  const Tokens& tokens_;
  ast::Program& program_;
  Diagnostics& diagnostics_;
};

}  // namespace

void buildProgram(P::ProgramContext* tree, const Tokens& tokens, ast::Program& program,
                  Diagnostics& diagnostics) {
  Builder builder(tokens, program, diagnostics);
  for (P::ItemContext* item : tree->item()) builder.item(item);
}

const ast::Expr* buildExpression(P::ExpressionContext* tree, const Tokens& tokens, ast::Program& program,
                                 Diagnostics& diagnostics) {
  return Builder(tokens, program, diagnostics).expr(tree);
}

}  // namespace fal::syntax

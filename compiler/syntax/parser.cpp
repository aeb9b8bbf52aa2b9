#include "compiler/syntax/parser.h"

#include <algorithm>

#include "compiler/syntax/ast_builder.h"

namespace fal::syntax {
namespace {

using antlr4::Parser;

/// In rules, of which a pair of parentheses takes four and a block two.
constexpr int maxRuleDepth = 800;
constexpr int maxSyntaxErrors = 20;

/// Ends a parse whose reason to stop has been reported.
struct Abandoned {};

/// The generated parser recurses without limit.
class BoundedParser : public FalParser {
 public:
  BoundedParser(antlr4::TokenStream* input, const Tokens& tokens, Diagnostics& diagnostics)
      : FalParser(input), tokens_(tokens), diagnostics_(diagnostics) {}

  void enterRule(antlr4::ParserRuleContext* context, size_t state, size_t rule) override {
    if (context->depth() > maxRuleDepth) {
      diagnostics_.report(Diag::NestedTooDeeply,
                          tokens_[std::min(getTokenStream()->index(), tokens_.size() - 1)].range);
      throw Abandoned();
    }
    FalParser::enterRule(context, state, rule);
  }

 private:
  const Tokens& tokens_;
  Diagnostics& diagnostics_;
};

/// Words mistakes as clang does, and goes on at the next statement or declaration.
class Recovery : public antlr4::DefaultErrorStrategy {
 public:
  Recovery(const Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

  /// A token did not match. A `;` or `)` that was merely left out is taken as read.
  antlr4::Token* recoverInline(Parser* parser) override {
    const size_t at = position(parser);
    const std::string wanted = wantedToken(parser);
    const bool closes = wanted == "';'" || wanted == "')'" || wanted == "']'";
    if (!closes || at == 0) throw antlr4::InputMismatchException(parser);
    report(parser, wanted + (wanted == "';'" ? endOf(parser) : ""), true);
    const bool leftOut = wanted == "';'" ? at == tokens_.size() || tokens_[at].startsLine || text(at) == "}"
                                         : text(at) == ";" || text(at) == "{";
    if (!leftOut) throw antlr4::InputMismatchException(parser);
    return parser->getTokenStream()->get(at - 1);
  }

  void reportError(Parser* parser, const antlr4::RecognitionException& /*unused*/) override {
    if (unwinding_) return;
    unwinding_ = true;
    switch (parser->getContext()->getRuleIndex()) {
      case FalParser::RuleAssignment:
      case FalParser::RuleUnary:
      case FalParser::RuleArgument:
      case FalParser::RuleInitializer:
        return report(parser, expectsOneToken(parser) ? wantedToken(parser) : "expression");
      case FalParser::RuleBaseType:
        return report(parser, expectsOneToken(parser) ? wantedToken(parser) : "a type");
      case FalParser::RuleItem:
        if (expectsOneToken(parser)) return report(parser, wantedToken(parser));
        return report(parser, "';' after declaration", true);
      case FalParser::RuleDeclaration: return report(parser, "a name");
      case FalParser::RuleFunction:
        return report(parser, expectsOneToken(parser) ? wantedToken(parser) : "the function's body");
      default: return report(parser, expectsOneToken(parser) ? wantedToken(parser) : "statement");
    }
  }

  void recover(Parser* parser, std::exception_ptr error) override {
    antlr4::ParserRuleContext* context = parser->getContext();
    if (context->parent == nullptr) return;
    if (!isList(static_cast<antlr4::ParserRuleContext*>(context->parent))) std::rethrow_exception(error);
    unwinding_ = false;
    skipRest(parser, context->getStart()->getTokenIndex());
  }

  /// Between the entries of a list, skips what cannot start one.
  void sync(Parser* parser) override {
    if (!isList(parser->getContext())) return;
    const size_t rule = parser->getContext()->getRuleIndex();
    while (position(parser) < tokens_.size() &&
           !parser->isExpectedToken(parser->getCurrentToken()->getType())) {
      report(parser, rule == FalParser::RuleBlock ? "statement" : "a declaration");
      skipRest(parser, position(parser));
    }
  }

 private:
  static size_t position(Parser* parser) { return parser->getCurrentToken()->getTokenIndex(); }
  std::string_view text(size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }

  static bool isList(antlr4::ParserRuleContext* context) {
    const size_t rule = context->getRuleIndex();
    return rule == FalParser::RuleBlock || rule == FalParser::RuleProgram || rule == FalParser::RuleFields;
  }

  static bool expectsOneToken(Parser* parser) { return parser->getExpectedTokens().size() == 1; }

  static std::string wantedToken(Parser* parser) {
    const auto type = static_cast<size_t>(parser->getExpectedTokens().getMinElement());
    if (type == antlr4::Token::EOF) return "the end of the line";
    const std::string literal(parser->getVocabulary().getLiteralName(type));
    return literal.empty() ? "a name" : literal;
  }

  /// What the missing `;` would have ended.
  std::string endOf(Parser* parser) const {
    antlr4::ParserRuleContext* context = parser->getContext();
    switch (context->getRuleIndex()) {
      case FalParser::RuleExpressionStatement: return " after expression";
      case FalParser::RuleCounting: return " in 'for' statement";
      case FalParser::RuleStatement:
        return " after '" + std::string(text(context->getStart()->getTokenIndex())) + "' statement";
      default: return " after declaration";
    }
  }

  void report(Parser* parser, const std::string& wanted, bool afterPrevious = false) {
    const size_t at = position(parser);
    if (lastReported_ == at) return;
    lastReported_ = at;
    SourceRange range = tokens_[std::min(at, tokens_.size() - 1)].range;
    if (at > 0 && (afterPrevious || at == tokens_.size())) {
      range = tokens_[at - 1].range;
      range.begin = range.end;
    }
    diagnostics_.report(Diag::Expected, range, {wanted});
    if (++errors_ == maxSyntaxErrors) throw Abandoned();
  }

  /// Skips to the end of the statement or declaration that began at `start`.
  void skipRest(Parser* parser, size_t start) {
    int braces = 0;
    int header = 0;  // the parentheses of a `for`, whose semicolons end nothing
    for (size_t i = start; i < tokens_.size(); ++i) {
      const std::string_view token = text(i);
      const bool unread = i >= position(parser);
      if (unread && token == "}" && braces == 0 && i > start) return;
      if (unread) parser->getTokenStream()->consume();
      if (token == "(" && (header > 0 || text(i - 1) == "for")) ++header;
      if (token == ")" && header > 0) --header;
      if (token == "{") ++braces;
      if (token == "}") --braces;
      const bool ends = braces <= 0 && (token == "}" || (token == ";" && header == 0));
      if (unread && ends && text(i + 1) != "else") return;
    }
    lastReported_ = tokens_.size();
  }

  const Tokens& tokens_;
  Diagnostics& diagnostics_;
  std::optional<size_t> lastReported_;
  /// An exception is on its way out to the statement that recovers.
  bool unwinding_ = false;
  int errors_ = 0;
};

/// Parses `rule` and hands its tree to `build`.
template <typename Rule, typename Build>
bool parse(Tokens& tokens, Diagnostics& diagnostics, Rule rule, Build build) {
  if (!classify(tokens, diagnostics)) return false;
  if (tokens.empty()) return true;
  std::vector<std::unique_ptr<antlr4::Token>> list;
  list.reserve(tokens.size() + 1);
  for (const Token& token : tokens) list.push_back(std::make_unique<antlr4::CommonToken>(token.type, " "));
  list.push_back(std::make_unique<antlr4::CommonToken>(antlr4::Token::EOF, " "));
  antlr4::ListTokenSource source(std::move(list));
  antlr4::CommonTokenStream stream(&source);
  stream.fill();
  BoundedParser parser(&stream, tokens, diagnostics);
  parser.removeErrorListeners();

  const size_t reported = diagnostics.all().size();
  const auto attempt = [&](antlr4::atn::PredictionMode mode,
                           const std::shared_ptr<antlr4::ANTLRErrorStrategy>& strategy) {
    parser.reset();
    parser.setErrorHandler(strategy);
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(mode);
    auto* tree = (parser.*rule)();
    if (diagnostics.all().size() == reported) build(tree);
    return diagnostics.all().size() == reported;
  };
  try {
    try {
      return attempt(antlr4::atn::PredictionMode::SLL, std::make_shared<antlr4::BailErrorStrategy>());
    } catch (const antlr4::ParseCancellationException&) {
      return attempt(antlr4::atn::PredictionMode::LL, std::make_shared<Recovery>(tokens, diagnostics));
    }
  } catch (const Abandoned&) {
    return false;
  }
}

}  // namespace

bool parseProgram(Tokens tokens, ast::Program& program, Diagnostics& diagnostics) {
  return parse(tokens, diagnostics, &FalParser::program,
               [&](FalParser::ProgramContext* tree) { buildProgram(tree, tokens, program, diagnostics); });
}

const ast::Expr* parseCondition(Tokens tokens, ast::Program& program, Diagnostics& diagnostics) {
  const ast::Expr* condition = nullptr;
  const bool good = parse(tokens, diagnostics, &FalParser::condition, [&](FalParser::ConditionContext* tree) {
    condition = buildExpression(tree->expression(), tokens, program, diagnostics);
  });
  return good ? condition : nullptr;
}

}  // namespace fal::syntax

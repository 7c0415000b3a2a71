//! The names in tree-sitter's C and C++ grammars that sanlog tells apart.

use strum::EnumString;

/// What a node is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
pub(crate) enum Kind {
    #[strum(serialize = "identifier", serialize = "this")]
    Name,
    #[strum(serialize = "field_identifier")]
    MemberName,
    #[strum(serialize = "number_literal", serialize = "char_literal", serialize = "null")]
    Literal,
    #[strum(serialize = "assignment_expression")]
    Assignment,
    #[strum(serialize = "binary_expression")]
    Binary,
    #[strum(serialize = "unary_expression")]
    Unary,
    /// `i++`.
    #[strum(serialize = "update_expression")]
    Update,
    /// `*p` and `&x`.
    #[strum(serialize = "pointer_expression")]
    Pointer,
    #[strum(serialize = "field_expression")]
    Member,
    #[strum(serialize = "subscript_expression")]
    Subscript,
    #[strum(serialize = "call_expression")]
    Call,
    #[strum(serialize = "argument_list", serialize = "initializer_list")]
    #[strum(serialize = "subscript_argument_list")]
    Arguments,
    #[strum(serialize = "cast_expression")]
    Cast,
    #[strum(serialize = "parenthesized_expression", serialize = "condition_clause")]
    Parentheses,
    #[strum(serialize = "conditional_expression")]
    Conditional,
    #[strum(serialize = "sizeof_expression")]
    Sizeof,
    #[strum(serialize = "new_expression")]
    New,
    #[strum(serialize = "delete_expression")]
    Delete,
    #[strum(serialize = "lambda_expression")]
    Lambda,

    #[strum(serialize = "primitive_type", serialize = "sized_type_specifier")]
    PrimitiveType,
    /// `std::string` and `Box<int>`.
    #[strum(serialize = "qualified_identifier", serialize = "template_type")]
    QualifiedName,
    #[strum(serialize = "declaration")]
    Declaration,
    #[strum(serialize = "parameter_declaration", serialize = "optional_parameter_declaration")]
    Parameter,
    /// `*p = 0` in `int *p = 0`.
    #[strum(serialize = "init_declarator")]
    Initializer,
    /// `size(0)` before a constructor's body.
    #[strum(serialize = "field_initializer")]
    MemberInitializer,
    #[strum(serialize = "pointer_declarator")]
    PointerDeclarator,
    #[strum(serialize = "reference_declarator")]
    ReferenceDeclarator,
    #[strum(serialize = "array_declarator")]
    ArrayDeclarator,

    #[strum(serialize = "expression_statement")]
    Statement,
    #[strum(serialize = "return_statement", serialize = "throw_statement")]
    Return,
    #[strum(serialize = "goto_statement")]
    Goto,
    #[strum(serialize = "break_statement", serialize = "continue_statement")]
    Break,
    #[strum(serialize = "if_statement")]
    If,
    #[strum(serialize = "for_statement", serialize = "while_statement")]
    #[strum(serialize = "do_statement")]
    Loop,
    #[strum(serialize = "for_range_loop")]
    RangeLoop,
    #[strum(serialize = "switch_statement")]
    Switch,
    #[strum(serialize = "case_statement")]
    Case,
    #[strum(serialize = "labeled_statement")]
    Label,
    /// Statements that run in order, if at all.
    #[strum(serialize = "compound_statement", serialize = "else_clause")]
    #[strum(serialize = "try_statement", serialize = "catch_clause")]
    #[strum(serialize = "preproc_if", serialize = "preproc_ifdef", serialize = "preproc_else")]
    #[strum(serialize = "preproc_elif", serialize = "translation_unit")]
    #[strum(serialize = "function_definition", serialize = "field_initializer_list")]
    Block,
    #[strum(serialize = "comment")]
    Comment,
    #[default]
    Other,
}

impl Kind {
    /// Whether it holds statements.
    pub(super) fn is_compound(self) -> bool {
        use Kind::*;
        matches!(self, If | Loop | RangeLoop | Switch | Case | Label | Block)
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Field {
    Left,
    Right,
    Operator,
    Argument,
    Arguments,
    Function,
    #[strum(serialize = "field")]
    Member,
    #[strum(serialize = "index", serialize = "indices")]
    Index,
    Value,
    Type,
    Declarator,
    #[strum(serialize = "size", serialize = "length")]
    Size,
    Condition,
    Consequence,
    Alternative,
    Body,
    Label,
    Name,
    Captures,
    #[default]
    Other,
}

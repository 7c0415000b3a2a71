//! How the statements and variables of one function bear on each other.
//!
//! It goes by the nesting and the order of the text, and builds no control-flow graph.

use super::kind::{Field, Kind};
use super::node::Node;

/// A local variable or a parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variable<'t> {
    /// Its name where it is declared.
    pub(crate) name: Node<'t>,
    declaration: Node<'t>,
}

impl<'t> Variable<'t> {
    /// The variables that `declaration` declares.
    fn all_in(declaration: Node<'t>) -> impl Iterator<Item = Self> {
        let declares =
            matches!(declaration.kind(), Kind::Declaration | Kind::Parameter | Kind::RangeLoop);
        let parts = declaration.children().take_while(move |_| declares);
        let declarators = parts.filter(|part| part.role() == Field::Declarator);
        declarators.filter_map(move |it| Some(Self { name: it.declared()?, declaration }))
    }

    /// Its position among the parameters, if it is one.
    pub(crate) fn parameter(self) -> Option<usize> {
        let list = self.declaration.of(Kind::Parameter)?.parent()?;
        list.children().position(|parameter| parameter == self.declaration)
    }

    /// Its type without qualifiers, stars and brackets.
    pub(crate) fn type_name(self) -> &'t str {
        self.declaration.child(Field::Type).map_or("", Node::text)
    }

    /// Whether its type, but for any stars, is a number's.
    pub(crate) fn is_primitive(self) -> bool {
        self.declaration.child(Field::Type).is_some_and(|it| it.is(Kind::PrimitiveType))
    }

    /// Whether it looks like an object with a constructor.
    pub(crate) fn is_of_class(self) -> bool {
        let value =
            self.declarators(Kind::Initializer).next().and_then(|it| it.child(Field::Value));
        self.declaration.child(Field::Type).is_some_and(|it| it.is(Kind::QualifiedName))
            || value.is_some_and(|it| it.is(Kind::Arguments) || it.is(Kind::New))
    }

    fn declarators(self, kind: Kind) -> impl Iterator<Item = Node<'t>> {
        self.name
            .ancestors()
            .take_while(move |&it| it != self.declaration)
            .filter(move |it| it.is(kind))
    }

    /// How many stars it has. A parameter's brackets count as one.
    pub(crate) fn stars(self) -> usize {
        let decayed = self.parameter().and(self.declarators(Kind::ArrayDeclarator).next());
        self.declarators(Kind::PointerDeclarator).chain(decayed).count()
    }

    pub(crate) fn is_reference(self) -> bool {
        self.declarators(Kind::ReferenceDeclarator).next().is_some()
    }

    /// The declarator `name[size]` of a local array.
    pub(crate) fn array(self) -> Option<Node<'t>> {
        self.declarators(Kind::ArrayDeclarator).next().filter(|_| self.parameter().is_none())
    }

    /// Whether it lives only as long as its block.
    pub(crate) fn is_automatic(self) -> bool {
        !self.declaration.children().any(|part| matches!(part.text(), "static" | "extern"))
    }

    /// The block, the loop or the function in which it can be named.
    pub(crate) fn scope(self) -> Node<'t> {
        let holds = |it: &Node<'_>| it.kind().is_compound() || it.is(Kind::Lambda);
        let is_label = |it: &Node<'_>| matches!(it.kind(), Kind::Case | Kind::Label);
        self.declaration
            .ancestors()
            .find(|it| holds(it) && !is_label(it))
            .unwrap_or(self.declaration)
    }

    /// Where it is named, after its declaration.
    pub(crate) fn uses(self) -> impl DoubleEndedIterator<Item = Node<'t>> + Clone {
        let names = self.scope().all(Kind::Name);
        names.filter(move |it| self.name.precedes(*it) && it.text() == self.name.text())
    }

    /// Whether anything but its declaration may give it a value.
    pub(crate) fn is_changed(self) -> bool {
        self.uses().any(Node::is_written)
    }
}

impl<'t> Node<'t> {
    /// The function or the lambda that it is in.
    pub(crate) fn function(self) -> Self {
        self.ancestors().find(|it| it.is(Kind::Lambda) || it.parent().is_none()).unwrap_or(self)
    }

    /// The variables that are declared in it.
    pub(crate) fn variables(self) -> impl Iterator<Item = Variable<'t>> {
        self.descendants().flat_map(Variable::all_in)
    }

    /// The variable that this name stands for. A member and a global have none.
    pub(crate) fn variable(self) -> Option<Variable<'t>> {
        let name = self.bare().of(Kind::Name)?;
        let all = name.ancestors().last()?.all(Kind::Name).rev();
        let earlier = all.filter(|it| !name.precedes(*it) && it.text() == name.text());
        let mut declared = earlier.filter_map(|it| {
            it.ancestors().take(6).flat_map(Variable::all_in).find(|variable| variable.name == it)
        });
        declared.find(|variable| variable.scope().contains(name))
    }

    /// The position of the parameter whose value it still has.
    pub(crate) fn parameter(self) -> Option<usize> {
        self.variable().filter(|variable| !variable.is_changed())?.parameter()
    }

    /// Whether this use of a variable assigns it, steps it or takes its address.
    pub(crate) fn is_written(self) -> bool {
        self.parent().is_some_and(|parent| match parent.kind() {
            Kind::Assignment => self.role() == Field::Left,
            Kind::Update => true,
            _ => parent.is(Kind::Pointer) && parent.operator() == "&",
        })
    }

    /// The assignments in its function to what reads like it, each with its value.
    pub(crate) fn assignments(self) -> impl DoubleEndedIterator<Item = (Self, Self)> {
        self.function().descendants().filter_map(move |node| {
            let (target, value) = node.assigns()?;
            target.is_like(self).then_some((node, value))
        })
    }

    /// The last assignment to it before it, and the value.
    pub(crate) fn definition(self) -> Option<(Self, Self)> {
        self.assignments().rfind(|(assignment, _)| assignment.precedes(self))
    }

    /// The expression whose value it has: itself, unless it is a variable that was set just once.
    pub(crate) fn resolved(self) -> Self {
        let value = |node: &Self| {
            let variable = node.variable().filter(|it| it.parameter().is_none())?;
            let (assignment, value) = node.bare().definition()?;
            let mut writes = variable.uses().filter(|it| it.is_written());
            writes.all(|write| assignment.contains(write)).then_some(value)
        };
        std::iter::successors(Some(self.bare()), value).take(4).last().unwrap_or(self)
    }

    /// The loops around it in its function, innermost first.
    pub(crate) fn loops(self) -> impl Iterator<Item = Self> {
        let around = self.ancestors().take_while(|it| !it.is(Kind::Lambda));
        around.filter(|it| matches!(it.kind(), Kind::Loop | Kind::RangeLoop))
    }

    /// The conditions that decide whether it runs, innermost first, each with the outcome it needs.
    pub(crate) fn guards(self) -> impl Iterator<Item = (Self, bool)> {
        self.ancestors().filter_map(|node| {
            let is_arm =
                matches!(node.role(), Field::Consequence | Field::Alternative | Field::Body);
            let condition = node.parent()?.child(Field::Condition).filter(|_| is_arm)?;
            Some((condition.bare(), node.role() != Field::Alternative))
        })
    }

    /// The statement that it is part of. For a condition, that is the whole `if` or loop.
    pub(crate) fn statement(self) -> Self {
        let stands_alone = |node: &Self| {
            let in_list = |it: Self| matches!(it.kind(), Kind::Block | Kind::Case | Kind::Label);
            let is_arm = matches!(node.role(), Field::Consequence | Field::Body);
            node.parent().is_some_and(|it| in_list(it) || is_arm && it.kind().is_compound())
        };
        self.ancestors().find(stands_alone).unwrap_or(self)
    }

    /// Whether it has run whenever `later` runs, but for a jump between them.
    pub(crate) fn dominates(self, later: Self) -> bool {
        let statement = self.statement();
        let lists = statement
            .ancestors()
            .skip(1)
            .take_while(|it| !matches!(it.kind(), Kind::If | Kind::Loop));
        let list = lists
            .take(2)
            .find(|it| !it.is(Kind::Label))
            .filter(|_| statement.role() == Field::Other);
        self.precedes(later) && list.unwrap_or(statement).contains(later)
    }

    /// Whether `later` can run after it without a loop: they are not two arms of one choice, and its
    /// own arm does not leave the function.
    pub(crate) fn reaches(self, later: Self) -> bool {
        let mut apart = self.ancestors().take_while(|it| !it.contains(later));
        let is_left = |block: Self| {
            let last = block.children().last();
            block.is(Kind::Block) && last.is_some_and(|it| it.is(Kind::Return))
        };
        let is_other_arm = |arm: Self| match arm.kind() {
            Kind::Case => arm.parent().is_some_and(|all| all.contains(later)),
            _ => {
                arm.role() == Field::Consequence
                    && arm.parent().is_some_and(|it| it.contains(later))
            }
        };
        self.precedes(later) && !apart.any(|node| is_left(node) || is_other_arm(node))
    }

    /// Whether this condition, with this `outcome`, can mean that `pointer` is null.
    pub(crate) fn finds_null(self, outcome: bool, pointer: &impl Fn(Self) -> bool) -> bool {
        let test = self.bare();
        if let Some((left, right)) = test.operands(&["||", "&&"]) {
            return left.finds_null(outcome, pointer) || right.finds_null(outcome, pointer);
        } else if let Some(operand) = test.operand("!") {
            return operand.finds_null(!outcome, pointer);
        } else if let Some((left, right)) = test.operands(&["==", "!="]) {
            let (value, other) =
                if left.number() == Some(0) { (right, left) } else { (left, right) };
            let is_null = outcome == (test.operator() == "==");
            return other.number() == Some(0) && value.finds_null(!is_null, pointer);
        } else if let (Some("likely" | "unlikely"), Some(inner)) = (test.callee(), test.argument(0))
        {
            return inner.finds_null(outcome, pointer);
        }
        !outcome && pointer(test.assigns().map_or(test, |(target, _)| target))
    }
}

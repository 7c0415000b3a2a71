//! The part of SARIF 2.1.0 that sanlog writes, under the standard's own names.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::model::{Confidence, Verdict};

/// Declares structs that are written in camel case, with every field open to the parent module.
macro_rules! objects {
    ($($name:ident $(<$life:lifetime>)? { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(PartialEq, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub(in crate::render) struct $name $(<$life>)? {
            $($(#[$meta])* pub(super) $field: $type,)*
        }
    )*};
}

objects! {
    Log<'a> {
        #[serde(rename = "$schema")]
        schema: &'static str,
        version: &'static str,
        runs: [Run<'a>; 1],
    }
    Run<'a> {
        tool: Tool<'a>,
        invocations: [Invocation; 1],
        original_uri_base_ids: BTreeMap<&'static str, ArtifactLocation>,
        results: Vec<Result<'a>>,
    }
    Tool<'a> {
        driver: Driver<'a>,
    }
    Driver<'a> {
        name: &'static str,
        semantic_version: &'static str,
        rules: Vec<Rule<'a>>,
    }
    Rule<'a> {
        id: &'a str,
        short_description: Message,
        full_description: Message,
        help: Message,
        default_configuration: Configuration,
        properties: RuleProperties,
    }
    Configuration {
        level: &'static str,
    }
    RuleProperties {
        tags: [Verdict; 1],
        precision: Confidence,
    }
    Invocation {
        execution_successful: bool,
        tool_execution_notifications: Vec<Notification>,
    }
    Notification {
        level: &'static str,
        message: Message,
    }
    Result<'a> {
        rule_id: &'a str,
        rule_index: usize,
        level: &'static str,
        message: Message,
        locations: [Location; 1],
        #[serde(skip_serializing_if = "Vec::is_empty")]
        related_locations: Vec<Location>,
        partial_fingerprints: BTreeMap<String, &'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        baseline_state: Option<&'static str>,
        occurrence_count: u64,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        stacks: Vec<Stack>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        code_flows: Vec<CodeFlow>,
        properties: ResultProperties<'a>,
    }
    ResultProperties<'a> {
        id: &'a str,
        group: &'a str,
        verdict: Verdict,
        tool: crate::model::Tool,
        kind: &'a str,
        tests: &'a BTreeSet<String>,
    }
    Message {
        text: String,
    }
    Location {
        #[serde(skip_serializing_if = "Option::is_none")]
        physical_location: Option<PhysicalLocation>,
        #[serde(skip_serializing_if = "Option::is_none")]
        logical_locations: Option<[LogicalLocation; 1]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<Message>,
    }
    PhysicalLocation {
        artifact_location: ArtifactLocation,
        region: Region,
    }
    ArtifactLocation {
        uri: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        uri_base_id: Option<&'static str>,
    }
    Region {
        start_line: u64,
    }
    LogicalLocation {
        fully_qualified_name: String,
        kind: &'static str,
    }
    Stack {
        message: Message,
        frames: Vec<StackFrame>,
    }
    StackFrame {
        location: Location,
        #[serde(skip_serializing_if = "Option::is_none")]
        module: Option<String>,
    }
    CodeFlow {
        message: Message,
        thread_flows: [ThreadFlow; 1],
    }
    ThreadFlow {
        locations: Vec<FlowStep>,
    }
    FlowStep {
        location: Location,
    }
}

"""What the grammars call the same things. Their names don't clash, so one set serves all twelve."""


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


FUNCTIONS = _kinds("""
    function_definition function_declaration generator_function_declaration method_definition
    method_declaration function_item constructor_declaration compact_constructor_declaration
    destructor_declaration operator_declaration local_function_statement method singleton_method
""")
LAMBDAS = _kinds("""
    lambda lambda_expression arrow_function function_expression generator_function func_literal
    closure_expression anonymous_function anonymous_method_expression
""")
SCOPES = FUNCTIONS | LAMBDAS
SIGNATURES = _kinds("function_signature_item abstract_method_signature method_elem")
TYPES = {
    "class_definition": "class", "class_declaration": "class", "abstract_class_declaration": "class",
    "class": "class", "class_specifier": "class", "record_declaration": "record",
    "interface_declaration": "interface", "trait_item": "trait", "trait_declaration": "trait",
    "struct_item": "struct", "struct_specifier": "struct", "struct_declaration": "struct",
    "union_item": "union", "union_specifier": "union", "enum_item": "enum", "enum_specifier": "enum",
    "enum_declaration": "enum", "impl_item": "impl", "module": "module", "mod_item": "module",
    "internal_module": "namespace", "type_spec": "type", "type_alias": "type", "type_item": "type",
    "type_alias_declaration": "type", "type_definition": "type",
}  # fmt: skip
CONSTRUCTIONS = _kinds("new_expression object_creation_expression implicit_object_creation_expression")
CALLS = CONSTRUCTIONS | _kinds("""
    call call_expression method_invocation invocation_expression macro_invocation function_call_expression
    member_call_expression nullsafe_member_call_expression scoped_call_expression command
""")
MEMBERS = _kinds("""
    attribute member_expression selector_expression field_expression field_access member_access_expression
    nullsafe_member_access_expression scoped_identifier scoped_type_identifier qualified_identifier
    qualified_name qualified_type scope_resolution class_constant_access_expression nested_identifier
    scoped_property_access_expression conditional_access_expression member_binding_expression dotted_name
    namespace_name
""")
SUBSCRIPTS = _kinds("""
    subscript subscript_expression index_expression element_access_expression element_reference array_access
""")
NAMES = _kinds("""
    identifier variable_name special_variable_name name constant instance_variable global_variable
    class_variable shorthand_property_identifier
""")
STRINGS = _kinds("""
    string template_string string_literal raw_string_literal interpreted_string_literal verbatim_string_literal
    interpolated_string_expression encapsed_string heredoc heredoc_body nowdoc raw_string ansi_c_string
    subshell shell_command_expression word simple_symbol char_literal character_literal rune_literal
""")
SCALARS = _kinds("""
    integer float number number_literal int_literal float_literal integer_literal real_literal
    decimal_integer_literal hex_integer_literal decimal_floating_point_literal true false boolean
    boolean_literal none null nil null_literal nullptr undefined regex arithmetic_expansion
""")
LISTS = _kinds("""
    list tuple set array array_creation_expression array_initializer array_expression literal_value
    initializer_list initializer_expression implicit_array_creation_expression composite_literal
    collection_expression string_array expression_list
""")
MAPS = _kinds("dictionary object hash")
# Nodes that stand for their last part.
WRAPPERS = _kinds("""
    parenthesized_expression parenthesized_statements await await_expression reference_expression
    try_expression non_null_expression argument literal_element jsx_expression template_substitution
    simple_expansion command_name array_element_initializer type_conversion_expression
    expression_element collection_element named_expression
""")
BINARY = _kinds("binary_operator binary_expression binary boolean_operator")
TERNARIES = _kinds("conditional_expression ternary_expression conditional")
ASSIGNMENTS = _kinds("""
    assignment augmented_assignment assignment_expression augmented_assignment_expression
    compound_assignment_expr operator_assignment assignment_statement short_var_declaration
    variable_assignment variable_declarator init_declarator let_declaration const_item static_item
    var_spec const_spec const_element property_element public_field_definition field_definition
    field_declaration property_declaration resource preproc_def named_expression
""")
PAIRS = _kinds("""
    pair keyword_argument keyed_element field_initializer initializer_pair jsx_attribute
    array_element_initializer argument default_parameter typed_default_parameter
""")
PARAMETER_LISTS = _kinds("""
    parameters formal_parameters parameter_list method_parameters lambda_parameters closure_parameters
    inferred_parameters
""")
CONDITIONALS = _kinds("if_statement if_expression if unless if_modifier unless_modifier")
LOOPS = _kinds("""
    for_statement for_in_statement enhanced_for_statement foreach_statement for_range_loop while_statement
    do_statement c_style_for_statement for_expression while_expression loop_expression for while until
    while_modifier until_modifier
""")
SWITCHES = _kinds("""
    switch_statement switch_expression expression_switch_statement type_switch_statement select_statement
    match_statement match_expression case case_match
""")
HANDLERS = _kinds("except_clause catch_clause rescue rescue_modifier")
ARMS = _kinds("""
    case_clause switch_case switch_label case_statement switch_section switch_expression_arm expression_case
    type_case communication_case match_arm match_conditional_expression when in_clause case_item
""")
FURTHER_BRANCHES = _kinds("elif_clause else_if_clause elsif for_in_clause if_clause")
COMMENTS = _kinds("comment line_comment block_comment")
PREPROCESSOR = _kinds("preproc_def preproc_function_def preproc_if preproc_ifdef")


def is_type(kind: str) -> bool:
    return kind.endswith(("_type", "type_identifier")) or kind == "dimensions"

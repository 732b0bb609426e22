package rawjson

// Each level of a schema is parsed anew, so depth multiplies the work.
const maxSchemaDepth = 32

// EditSchema calls edit on every node of a JSON Schema, parents first. Property
// names and example values are not nodes, whatever they are called.
func EditSchema(schema Value, edit func(node *Object, isProperty bool)) Value {
	return schemaEditor(edit).node(schema, false, 0)
}

type schemaEditor func(node *Object, isProperty bool)

func (edit schemaEditor) node(schema Value, isProperty bool, depth int) Value {
	if depth > maxSchemaDepth {
		return schema
	}
	if schema.Kind() == '[' {
		list := schema.Array()
		for i := range list {
			list[i] = edit.node(list[i], false, depth+1)
		}
		return ArrayOf(list)
	}
	node := schema.Object()
	if node == nil {
		return schema
	}
	edit(&node, isProperty)
	for i, member := range node {
		switch member.Name {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			node[i].Value = edit.named(member.Value, member.Name == "properties", depth+1)
		case "items", "prefixItems", "additionalProperties", "contains", "propertyNames",
			"anyOf", "oneOf", "allOf", "not", "if", "then", "else":
			node[i].Value = edit.node(member.Value, member.Name == "items", depth+1)
		}
	}
	return node.Value()
}

func (edit schemaEditor) named(schemas Value, areProperties bool, depth int) Value {
	members := schemas.Object()
	for i := range members {
		members[i].Value = edit.node(members[i].Value, areProperties, depth)
	}
	return members.Value()
}

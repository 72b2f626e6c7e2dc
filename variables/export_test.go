package variables

var FunctionNames = functionNames

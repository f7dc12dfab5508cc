/* The type of each part of an expression, by the rules at the head of struct Expression. */
#include <math.h>
#include <stdlib.h>

#include "kernel/c_rules.h"
#include "kernel/syntax.h"

enum { MOST_REAL_BITS = 53 };

static int magnitude_bits(int64_t value) {
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    return magnitude ? 64 - __builtin_clzll(magnitude) : 0;
}

Type type_of_integers(int64_t low, int64_t high) {
    int bits = max_int(magnitude_bits(low), magnitude_bits(high)) + (low < 0);
    return (Type){max_int(bits, 1), 0, low < 0};
}

Type type_in_common(Type a, Type b) {
    if (a.is_float || b.is_float)
        return !b.is_float || (a.is_float && a.bits >= b.bits) ? a : b;
    Type sum = type_of_sum(a, b, false);
    sum.bits--;
    return sum;
}

static bool is_integer(Type type) {
    return !type.is_float && type.fraction == 0;
}

/* Beside a fixed-point number, it keeps as many significant bits as that has. Only a float
 * holds infinity or NaN. */
static Type type_of_real(double real, Type neighbour, Type wanted) {
    Type model = is_integer(neighbour) ? wanted : neighbour;
    if (model.is_float || is_integer(model) || !isfinite(real))
        return model.is_float ? model : TYPE_F32;
    Number number = number_near(real, min_int(model.bits, MOST_REAL_BITS));
    int zeros = number.word ? __builtin_ctzll((uint64_t)number.word) : number.type.fraction - 1;
    /* One fraction bit stays, so that a quotient is not taken for one of integers. */
    zeros = min_int(zeros, number.type.fraction - 1);
    int64_t word = zeros > 0 && number.word ? number.word >> zeros : number.word;
    Type type = type_of_integers(word, word);
    type.fraction = number.type.fraction - zeros;
    type.bits += max_int(-zeros, 0);
    return type;
}

static Type type_of_quotient(Type a, Type b) {
    return (Type){a.bits + max_int(b.fraction, 0) + b.is_signed, a.fraction,
                  a.is_signed || b.is_signed};
}

int shift_limit(Type shifted) {
    return max_int(shifted.bits, TYPE_MAX_BITS);
}

static Type type_of_left_shift(Type a, const Expression *amount) {
    int64_t most = amount->kind == EXPRESSION_INTEGER ? amount->integer : TYPE_MAX_BITS;
    if (is_integer(a))
        a.bits += (int)max_i64(min_i64(most, TYPE_MAX_BITS), 0);
    return a;
}

static Type type_of_result(const Expression *expression, Type wanted) {
    Expression *const *operands = expression->operands;
    Type a = operands[0]->type, b = operands[expression->operand_count - 1]->type;
    Type common = type_in_common(a, b);
    if (operator_is_maths(expression->action))
        return common.is_float ? common : wanted.is_float ? wanted : TYPE_F32;
    switch (expression->action) {
    case OPERATOR_ADD:
    case OPERATOR_SUBTRACT:
        return common.is_float ? common
                               : type_of_sum(a, b, expression->action == OPERATOR_SUBTRACT);
    case OPERATOR_MULTIPLY:
        return common.is_float ? common : type_of_product(a, b);
    case OPERATOR_DIVIDE:
        return common.is_float ? common : type_of_quotient(a, b);
    case OPERATOR_REMAINDER:
        return (Type){min_int(a.bits, b.bits + a.is_signed), 0, a.is_signed};
    case OPERATOR_SHIFT_LEFT:
        return type_of_left_shift(a, operands[1]);
    case OPERATOR_SHIFT_RIGHT:
        return a;
    case OPERATOR_BIT_AND:
        if (!a.is_signed || !b.is_signed)
            return b.is_signed || (!a.is_signed && a.bits < b.bits) ? a : b;
        return common;
    case OPERATOR_BIT_OR:
    case OPERATOR_BIT_XOR:
    case OPERATOR_MIN:
    case OPERATOR_MAX:
        return common;
    case OPERATOR_SELECT:
        return type_in_common(operands[1]->type, b);
    case OPERATOR_NEGATE:
    case OPERATOR_ABS:
        return a.is_float ? a : (Type){a.bits + 1, a.fraction, true};
    case OPERATOR_BIT_NOT:
        return (Type){a.bits + !a.is_signed, 0, true};
    default:
        return TYPE_BOOL;
    }
}

static bool refuse(const Scope *scope, const Expression *expression, const char *cause) {
    const char *text = cause ? expression_text(scope->job, expression) : NULL;
    return text && job_refuse(scope->job, scope->place, "in \"%.200s\": %s", text, cause);
}

/* What is wrong with the operands of an operator, or NULL. */
static const char *fault_of(const Scope *scope, const Expression *expression) {
    Operator action = expression->action;
    const Expression *a = expression->operands[0];
    const Expression *b = expression->operands[expression->operand_count - 1];
    bool shifts = operator_shifts(action);
    bool needs_integers = action == OPERATOR_REMAINDER || action == OPERATOR_BIT_NOT ||
                          (action >= OPERATOR_BIT_AND && action <= OPERATOR_BIT_XOR);
    if (needs_integers && !(is_integer(a->type) && is_integer(b->type)))
        return "this operator takes only integers";
    if (shifts && (a->type.is_float || !is_integer(b->type)))
        return "a shift moves an integer or a fixed-point number by an integer";
    if ((action == OPERATOR_EMPTY || action == OPERATOR_FULL) &&
        (a->kind != EXPRESSION_ELEMENT || !a->array->is_stream))
        return "only a stream can be empty or full";
    if (b->kind != EXPRESSION_INTEGER || scope->is_automatic)
        return NULL;
    if (shifts && (b->integer < 0 || b->integer >= shift_limit(a->type)))
        return job_format(scope->job, "a shift is by 0 to %d bits", shift_limit(a->type) - 1);
    bool divides = action == OPERATOR_DIVIDE || action == OPERATOR_REMAINDER;
    return divides && b->integer == 0 ? "it divides by zero" : NULL;
}

static bool check_cast(const Scope *scope, const Expression *cast) {
    const Expression *operand = cast->operands[0];
    return cast->action == OPERATOR_CAST || operand->type.bits == cast->type.bits ||
           refuse(scope, cast,
                  job_format(scope->job, "the operand has %d bits, and %s has %d",
                             operand->type.bits, type_name(cast->type).text, cast->type.bits));
}

static bool is_cast(const Expression *operation) {
    return operation->action == OPERATOR_CAST || operation->action == OPERATOR_REINTERPRET;
}

bool type_operation(const Scope *scope, Expression *expression, Type wanted) {
    Expression *const *operands = expression->operands;
    int count = expression->operand_count, first = expression->action == OPERATOR_SELECT;
    int most_bits = TYPE_MAX_BITS;
    bool are_integers = true;
    if (!c_rules_apply(scope, expression))
        return false;
    if (is_cast(expression)) {
        if (operands[0]->kind == EXPRESSION_REAL)
            operands[0]->type = TYPE_F64;
        return check_cast(scope, expression);
    }
    for (int i = first; i < count; i++) {
        if (operands[i]->kind == EXPRESSION_REAL)
            operands[i]->type =
                type_of_real(operands[i]->real, operands[first + count - 1 - i]->type, wanted);
        are_integers &= is_integer(operands[i]->type);
        most_bits = max_int(most_bits, operands[i]->type.bits);
    }
    const char *fault = fault_of(scope, expression);
    if (fault || job_failed(scope->job))
        return refuse(scope, expression, fault);
    Type *type = &expression->type;
    *type = type_of_result(expression, wanted);
    if (are_integers)
        type->bits = min_int(type->bits, most_bits);
    return true;
}

static bool type_operator(const Scope *scope, Expression *operation, Type wanted) {
    Type inner = is_cast(operation) && !operation->is_implied ? TYPE_F64 : wanted;
    for (int i = 0; i < operation->operand_count; i++)
        if (!type_expression(scope, operation->operands[i], inner))
            return false;
    return type_operation(scope, operation, wanted);
}

static bool type_element(const Scope *scope, Expression *element) {
    int rank = element->array->shape.rank;
    if (element->operand_count != rank)
        return refuse(
            scope, element,
            job_format(scope->job, "the array takes %d %s", rank, rank == 1 ? "index" : "indices"));
    element->type = element->array->type;
    for (int i = 0; i < element->operand_count; i++) {
        if (!type_expression(scope, element->operands[i], (Type){0}))
            return false;
        if (!is_integer(element->operands[i]->type))
            return refuse(scope, element, "an index must be an integer");
    }
    return c_rules_apply(scope, element);
}

bool type_expression(const Scope *scope, Expression *expression, Type wanted) {
    if (expression->kind == EXPRESSION_REAL)
        expression->type = type_of_real(expression->real, (Type){0}, wanted);
    else if (expression->kind == EXPRESSION_VARIABLE)
        expression->type = type_of_integers(expression->loop->low, expression->loop->high);
    else if (expression->kind == EXPRESSION_ELEMENT)
        return type_element(scope, expression);
    else if (expression->kind == EXPRESSION_OPERATOR && !type_operator(scope, expression, wanted))
        return false;
    if (expression->kind != EXPRESSION_OPERATOR)
        c_rules_apply(scope, expression);
    Type type = expression->type;
    if (type.bits <= KERNEL_MAX_VALUE_BITS && abs(type.fraction) <= KERNEL_MAX_VALUE_BITS)
        return true;
    return refuse(scope, expression,
                  job_format(scope->job,
                             "its exact value has %d bits, and the limit is %d; assign a part of "
                             "it to a scalar",
                             max_int(type.bits, abs(type.fraction)), KERNEL_MAX_VALUE_BITS));
}

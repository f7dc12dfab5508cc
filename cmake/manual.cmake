# Script mode: writes OUTPUT.gz, the manual page, from TEMPLATE and what PROGRAM's --help prints.
# Help has semicolons and brackets, so it is rewritten as one string and never split into a list.

# Sets `result` to the program's output, with what is special to roff escaped.
function(ask result)
    execute_process(COMMAND "${PROGRAM}" ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REPLACE "\n." "\n\\&." text "${text}")
    string(REGEX REPLACE "`([^`\n]+)`" "\\\\fB\\1\\\\fR" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(describe result command)
    ask(text ${command} --help)
    string(REGEX REPLACE "^qord [a-z]+: ([^\n]*)\n\nUsage: ([^\n]*)\n"
           ".SS \\2\nTo \\1.\n" text "${text}")
    string(REPLACE "\nFlags:\n" "" text "${text}")
    # A flag and its placeholder, or a method and its path, head a paragraph of help.
    string(REGEX REPLACE "\n  (\\\\-\\\\-[^ ]+) ([A-Z][A-Z:,=_]*) +"
           "\n.TP\n\\\\fB\\1\\\\fR \\\\fI\\2\\\\fR\n" text "${text}")
    string(REGEX REPLACE "\n  (\\\\-\\\\-[^ ]+|[A-Z]+ +/[^ ]*) +"
           "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

ask(overview --help)
string(REGEX MATCH "^[^\n]*" SUMMARY "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
set(COMMANDS "")
foreach(command IN LISTS commands)
    string(STRIP "${command}" command)
    describe(section ${command})
    string(APPEND COMMANDS "${section}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
string(TIMESTAMP DATE "%Y-%m-%d" UTC) # SOURCE_DATE_EPOCH overrides it

configure_file("${TEMPLATE}" "${OUTPUT}" @ONLY)
execute_process(COMMAND gzip -9 --no-name --force "${OUTPUT}" COMMAND_ERROR_IS_FATAL ANY)

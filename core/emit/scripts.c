/* What Vivado and Yosys need to build a design. Every name in them is a plain one. */
#include "base/text.h"
#include "emit/bundle.h"

bool write_constraints(Job *job, const Estimate *estimate, QordText *xdc) {
    Text text = {job};
    text_print(&text, "create_clock -name clk -period %.3f [get_ports clk]\n",
               1000 / estimate->design->target->clock_mhz);
    return text_finish(&text, xdc);
}

bool write_vivado_script(Job *job, const Estimate *estimate, QordText *tcl) {
    const char *top = top_module_name(job, estimate->design->graph);
    const char *part = estimate->design->target->part;
    Text text = {job};
    if (!top)
        return false;
    text_print(&text,
               "# Builds the design out of context:\n"
               "#   vivado -mode batch -source %s.tcl %s\n"
               "cd [file dirname [file normalize [info script]]]\n",
               top, part ? "[-tclargs PART]" : "-tclargs PART");
    if (part)
        text_print(&text, "set part [expr {$argc > 0 ? [lindex $argv 0] : {%s}}]\n", part);
    else
        text_print(&text, "if {$argc < 1} {error {name a part with -tclargs PART}}\n"
                          "set part [lindex $argv 0]\n");
    text_print(&text,
               "read_verilog -sv %s.sv\n"
               "read_xdc -mode out_of_context %s.xdc\n"
               "synth_design -top %s -part $part -mode out_of_context\n"
               "opt_design\nplace_design\nroute_design\n"
               "report_utilization -file utilization.rpt\n"
               "report_timing_summary -file timing.rpt\n",
               top, top, top);
    return text_finish(&text, tcl);
}

bool write_yosys_script(Job *job, const Estimate *estimate, QordText *script) {
    static const char *const families[FAMILY_COUNT] = {
        [FAMILY_7SERIES] = "xc7", [FAMILY_ULTRASCALE_PLUS] = "xcup"};
    const char *top = top_module_name(job, estimate->design->graph);
    Text text = {job};
    if (!top)
        return false;
    text_print(&text,
               "# Counts the cells as the estimate does. In this folder: yosys %s.ys\n"
               "read_verilog -sv %s.sv\n"
               "synth_xilinx -family %s -top %s -flatten -noiopad -nowidelut\n"
               "tee -o cells.json stat -json\n",
               top, top, families[estimate->design->target->family], top);
    return text_finish(&text, script);
}

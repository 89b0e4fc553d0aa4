<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge-parity" tests="6" skipped="0" failures="0" errors="0">
    <testsuite name="engine 0.1.0 on llvmpipe (LLVM 15.0.6, 256 bits), vulkan, software, driver llvmpipe Mesa 22.3.6 (LLVM 15.0.6); judged as three-webgpu" tests="6" skipped="0" errors="0" failures="0">
        <testcase name="textured-grid (urp, llvmpipe, vulkan, f16)" classname="textured-grid"/>
        <testcase name="textured-grid (hdrp, llvmpipe, vulkan, f16)" classname="textured-grid"/>
        <testcase name="fog-ground-and-wall (urp, llvmpipe, vulkan, f16)" classname="fog-ground-and-wall"/>
        <testcase name="fog-ground-and-wall (hdrp, llvmpipe, vulkan, f16)" classname="fog-ground-and-wall"/>
        <testcase name="fxaa-edges (urp, llvmpipe, vulkan, f16)" classname="fxaa-edges"/>
        <testcase name="fxaa-edges (hdrp, llvmpipe, vulkan, f16)" classname="fxaa-edges"/>
    </testsuite>
</testsuites>

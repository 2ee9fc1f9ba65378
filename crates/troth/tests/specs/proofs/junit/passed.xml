<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pytest tests">
  <testsuite name="pytest" errors="0" failures="0" skipped="1" tests="3" time="0.02">
    <testcase classname="test_fees" name="test_fee" time="0.001" />
    <testcase classname="test_fees" name="test_gold" time="0.001" />
    <testcase classname="test_fees" name="test_later" time="0.000"><skipped type="pytest.skip" message="later" /></testcase>
  </testsuite>
</testsuites>

<?xml version="1.0"?>
<MicArray name="three">
  <pos Name="1" x="-0.021" y="0.063" z="0"/>
  <pos Name="2" x="0.021" y="0.063" z="0"/>
  <pos Name="3" x="0" y="-0.04" z="0.002"/>
</MicArray>

<hark_xml version="1.3">
 <positions type="microphone" coordinate="cartesian">
  <position x="0.05" y="0" z="0" id="0"/>
  <position x="0" y="0.05" z="0" id="1"/>
 </positions>
</hark_xml>

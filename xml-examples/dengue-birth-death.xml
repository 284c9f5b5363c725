<?xml version="1.0" encoding="UTF-8"?>
<!-- Transmission and sampling rates: a serially sampled birth-death prior and a random local clock. -->
<!--
  Does the rate change anywhere in the tree? The column rateChanges counts the branches on which it does.

  The data are the first 600 sites of the envelope gene of 12 dengue-4 viruses, sampled from 1956 to 1994. Source:
  Lanciotti, Gubler and Trent (1997), Molecular evolution and phylogeny of dengue-4 viruses, Journal of General
  Virology 78:2279, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="D4Brazi82"><date value="1982" direction="forwards" units="years"/></taxon>
    <taxon id="D4ElSal94"><date value="1994" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon76"><date value="1976" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon77"><date value="1977" direction="forwards" units="years"/></taxon>
    <taxon id="D4Mexico84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip56"><date value="1956" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip64"><date value="1964" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4SLanka78"><date value="1978" direction="forwards" units="years"/></taxon>
    <taxon id="D4Tahiti79"><date value="1979" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai63"><date value="1963" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai84"><date value="1984" direction="forwards" units="years"/></taxon>
  </taxa>

  <alignment id="alignment" dataType="nucleotide">
    <sequence>
      <taxon idref="D4Brazi82"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCATGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4ElSal94"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATAGCCCAGGGAAAACCAACCTTGGATTTTGAATTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGGAATGGCTGTGGCTTGCTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGATACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGATCTGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Indon76"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTAAAAGAGGAACAAGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Indon77"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTAAAAGAGGAACAAGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTAGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Mexico84"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTAGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGCTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCATGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip56"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATTTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTAGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip64"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATTTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGATACATCCAACCATGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip84"/>
      ATGCGATGCGTAGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACTTAGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGCCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTCTCATGCTCGGGAAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATATACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCATGGAGTGACAGCCACGATAACCCCTAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTTGATTGTGAACCCAGGTCCGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4SLanka78"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCCTGTCTCAAAGAGGAACAGGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCCTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTAGTCCGAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTGACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Tahiti79"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATCCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai63"/>
      ATGCGATGCGTAGGAGTGGGGAACAGGGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCTCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCGACAAGATGTCCAACGCAAGGAGAGCCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTACTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTGGTTCGAATTGAGAACCTTGAATACACAGTGGTTGTGACAGTCCACAACGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACTCCCAGGTCACCATCGGTAGAAGTCAAATTACCGGATTATGGAGAATTAACGCTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai84"/>
      ATGCGATGCGTAGGAGTAGGGAACAGAGACTTTGTAGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCCTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTACCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAACGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACGGGCAACTTAGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCTGTAGGAAATGATACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTAACACTTGATTGTGAACCTAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <!-- This population only makes the starting tree. -->
  <constantSize id="initial" units="years">
    <populationSize><parameter id="initial.popSize" value="10.0" lower="0.0"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
    <taxa idref="taxa"/>
    <constantSize idref="initial"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>

  <!-- From the origin on, lineages split at birthRate, and are sampled at samplingRate. -->
  <birthDeathSerialSampling id="birthDeath" units="years" hasFinalSample="false">
    <birthRate><parameter id="birthRate" value="0.1" lower="0.0"/></birthRate>
    <relativeDeathRate><parameter id="relativeDeathRate" value="0.5" lower="0.0" upper="1.0"/></relativeDeathRate>
    <psi><parameter id="samplingRate" value="0.02" lower="0.0"/></psi>
    <origin><parameter id="origin" value="120.0" lower="0.0"/></origin>
  </birthDeathSerialSampling>
  <speciationLikelihood id="speciation">
    <model><birthDeathSerialSampling idref="birthDeath"/></model>
    <speciesTree><treeModel idref="tree"/></speciesTree>
  </speciationLikelihood>

  <!-- A branch inherits its parent's rate, unless its indicator is 1. -->
  <randomLocalClockModel id="clock" ratesAreMultipliers="false">
    <treeModel idref="tree"/>
    <rates><parameter id="relativeRates"/></rates>
    <rateIndicator><parameter id="changes"/></rateIndicator>
    <clockRate><parameter id="clock.rate" value="0.001" lower="0.0"/></clockRate>
  </randomLocalClockModel>
  <sumStatistic id="rateChanges" name="rateChanges" elementwise="true"><parameter idref="changes"/></sumStatistic>

  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.31 0.21 0.27 0.21"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="10.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <randomLocalClockModel idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="clock.rate"/></scaleOperator>
    <randomWalkOperator windowSize="0.75" weight="25"><parameter idref="relativeRates"/></randomWalkOperator>
    <bitFlipOperator weight="12"><parameter idref="changes"/></bitFlipOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="birthRate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="samplingRate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="origin"/></scaleOperator>
    <uniformOperator weight="2"><parameter idref="relativeDeathRate"/></uniformOperator>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="clock.rate"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="200000" autoOptimize="true" operatorAnalysis="dengue-birth-death.ops">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="2.0" sigma="1.0" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <logNormalPrior mu="-7.0" sigma="0.3" offset="0.0"><parameter idref="clock.rate"/></logNormalPrior>
        <poissonPrior mean="0.6931471805599453" offset="0.0"><statistic idref="rateChanges"/></poissonPrior>
        <gammaPrior shape="4.0" scale="0.25" offset="0.0"><parameter idref="relativeRates"/></gammaPrior>
        <logNormalPrior mu="-2.3" sigma="0.7" offset="0.0"><parameter idref="birthRate"/></logNormalPrior>
        <logNormalPrior mu="-4.0" sigma="0.7" offset="0.0"><parameter idref="samplingRate"/></logNormalPrior>
        <logNormalPrior mu="4.5" sigma="0.4" offset="0.0"><parameter idref="origin"/></logNormalPrior>
        <uniformPrior lower="0.0" upper="1.0"><parameter idref="relativeDeathRate"/></uniformPrior>
        <speciationLikelihood idref="speciation"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="20000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="dengue-birth-death.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="birthRate"/>
      <parameter idref="relativeDeathRate"/>
      <parameter idref="samplingRate"/>
      <parameter idref="origin"/>
      <parameter idref="clock.rate"/>
      <sumStatistic idref="rateChanges"/>
      <parameter idref="kappa"/>
      <speciationLikelihood idref="speciation"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="dengue-birth-death.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><randomLocalClockModel idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
